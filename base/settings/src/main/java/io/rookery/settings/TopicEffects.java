package io.rookery.settings;

import io.rookery.protocol.records.RecordCheck;
import io.rookery.protocol.records.RecordExpiry;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What features' settings ask of every replica of a topic. Start from {@link #NONE}.
 *
 * @param holders each has retention and compaction spare the whole log, until it has released it up to an offset. Name
 *     each thing that is owed records apart, such as each route, so that a new one starts with all of the log held.
 *     Do not use a name again for another thing, as a broker may never see that it was gone in between
 * @param check applies to every batch that is appended, except for markers
 * @param expiry keeps expired records from consumers
 */
public record TopicEffects(Set<String> holders, Optional<RecordCheck> check, Optional<RecordExpiry> expiry) {
    public static final TopicEffects NONE = new TopicEffects(Set.of(), Optional.empty(), Optional.empty());

    public TopicEffects withHolders(Set<String> names) {
        return new TopicEffects(Set.copyOf(names), check, expiry);
    }

    public TopicEffects withCheck(RecordCheck rule) {
        return new TopicEffects(holders, Optional.of(rule), expiry);
    }

    public TopicEffects withExpiry(RecordExpiry rule) {
        return new TopicEffects(holders, check, Optional.of(rule));
    }

    TopicEffects and(TopicEffects other) {
        if ((check.isPresent() && other.check.isPresent()) || (expiry.isPresent() && other.expiry.isPresent())) {
            throw new IllegalStateException("Only one feature may check a topic's records, and only one expire them");
        }
        return new TopicEffects(
                Stream.concat(holders.stream(), other.holders.stream()).collect(Collectors.toUnmodifiableSet()),
                check.or(other::check),
                expiry.or(other::expiry));
    }
}
