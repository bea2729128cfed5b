package io.rookery.coordinator.membership;

import static java.util.Objects.requireNonNull;

import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.message.LeaveGroupRequest;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A group's members in the order of their coming, by member id and, for static ones, by instance id. */
public final class MemberIndex<M extends MemberIndex.Entry> {
    /** A member's two names. Neither changes. */
    public interface Entry {
        String id();

        @Nullable
        String instanceId();
    }

    private final Map<String, M> byId = new LinkedHashMap<>();
    private final Map<String, M> byInstanceId = new HashMap<>();

    public Collection<M> all() {
        return Collections.unmodifiableCollection(byId.values());
    }

    public int size() {
        return byId.size();
    }

    public boolean isEmpty() {
        return byId.isEmpty();
    }

    public Optional<M> find(String memberId) {
        return Optional.ofNullable(byId.get(memberId));
    }

    public Optional<M> findInstance(@Nullable String instanceId) {
        return instanceId == null ? Optional.empty() : Optional.ofNullable(byInstanceId.get(instanceId));
    }

    /** A member that is known to be there. */
    public M get(String memberId) {
        return requireNonNull(byId.get(memberId));
    }

    /** NONE if the names are those of a member, and otherwise what their sender is told. */
    public ErrorCode identify(String memberId, @Nullable String instanceId) {
        M member = instanceId == null ? byId.get(memberId) : byInstanceId.get(instanceId);
        if (member == null) {
            return ErrorCode.UNKNOWN_MEMBER_ID;
        }
        return member.id().equals(memberId) ? ErrorCode.NONE : ErrorCode.FENCED_INSTANCE_ID;
    }

    /** The id of whoever is to leave. An administrator may name a static member by its instance id alone. */
    public String idOf(LeaveGroupRequest.Member leaver) {
        return leaver.memberId().isEmpty()
                ? findInstance(leaver.groupInstanceId()).map(Entry::id).orElse("")
                : leaver.memberId();
    }

    public void add(M member) {
        byId.put(member.id(), member);
        String instanceId = member.instanceId();
        if (instanceId != null) {
            byInstanceId.put(instanceId, member);
        }
    }

    public void remove(M member) {
        byId.remove(member.id());
        byInstanceId.remove(member.instanceId(), member);
    }
}
