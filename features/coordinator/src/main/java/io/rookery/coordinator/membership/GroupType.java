package io.rookery.coordinator.membership;

import io.rookery.coordinator.format.RecordKey;
import io.rookery.coordinator.format.RecordValue;
import io.rookery.protocol.MessageReader;
import java.util.Map;
import java.util.Optional;

/**
 * A kind of group. Offsets, listing, deletion and expiry go through
 * {@link GroupMembership}. A kind's own requests find their group by its type, and so never meet another kind.
 *
 * @param <M> the members of such a group
 */
public interface GroupType<M extends GroupMembership> {
    /** As ListGroups shows it. */
    String name();

    Class<M> membershipClass();

    /** Reads what follows a key's version. Empty, with nothing read, if the version is not one of this type's. */
    Optional<RecordKey> readKey(short version, MessageReader in);

    /** Whether the key is that of a group's own record, which tells the group's type. */
    boolean isGroupKey(RecordKey key);

    /** The group that its own record describes. The map has all its membership records, also any of other types. */
    M restore(GroupHost host, RecordValue groupRecord, Map<RecordKey, RecordValue> records);

    /**
     * Whether a group changes first and saves afterwards, and so must return to what the log holds if the save fails.
     * The others change once they hear the outcome.
     */
    boolean changesBeforeSaving();

    /**
     * False if its groups keep their progress elsewhere than in committed offsets. The coordinator cannot see what such
     * a group would lose, so it never expires and never changes its type.
     */
    default boolean commitsOffsets() {
        return true;
    }

    /** Empty for a group of another type. */
    default Optional<M> cast(GroupMembership membership) {
        return equals(membership.type()) ? Optional.of(membershipClass().cast(membership)) : Optional.empty();
    }
}
