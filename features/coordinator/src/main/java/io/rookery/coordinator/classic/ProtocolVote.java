package io.rookery.coordinator.classic;

import io.rookery.protocol.message.JoinGroupRequest.Protocol;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** How the members of a classic group settle on a protocol. Each offer lists one member's, the most wanted first. */
public final class ProtocolVote {
    private ProtocolVote() {}

    /** Whether a protocol is left for all if this offer joins the others, which have one in common. */
    public static boolean admits(List<Protocol> offer, Stream<List<Protocol>> others) {
        Set<String> offered = namesOf(offer);
        Set<String> common = new HashSet<>(offered);
        for (var rest = others.iterator(); rest.hasNext() && !common.isEmpty(); ) {
            Set<String> other = namesOf(rest.next());
            // The common protocol is among this member's. Members mostly offer the same, so one look is the rule.
            if (offered.containsAll(other)) {
                return true;
            }
            common.retainAll(other);
        }
        return !common.isEmpty();
    }

    /** Of the protocols that all offers have, the one that most put first; empty if they have none in common. */
    public static Optional<String> winner(List<List<Protocol>> offers) {
        Map<String, Integer> votes = new LinkedHashMap<>();
        offers.stream().findFirst().ifPresent(first -> first.forEach(protocol -> votes.put(protocol.name(), 0)));
        for (List<Protocol> offer : offers) {
            votes.keySet().retainAll(namesOf(offer));
        }
        for (List<Protocol> offer : offers) {
            offer.stream()
                    .map(Protocol::name)
                    .filter(votes::containsKey)
                    .findFirst()
                    .ifPresent(name -> votes.merge(name, 1, Integer::sum));
        }
        return votes.entrySet().stream().max(Map.Entry.comparingByValue()).map(Map.Entry::getKey);
    }

    private static Set<String> namesOf(List<Protocol> offer) {
        return offer.stream().map(Protocol::name).collect(Collectors.toSet());
    }
}
