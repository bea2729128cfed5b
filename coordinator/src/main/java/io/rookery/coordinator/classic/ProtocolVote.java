package io.rookery.coordinator.classic;

import io.rookery.protocol.message.JoinGroupRequest.Protocol;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** How the members of a classic group settle on a protocol. Each offer lists one member's, the most wanted first. */
public final class ProtocolVote {
    private ProtocolVote() {}

    /** Of the protocols that all offers have, the one that most put first; empty if they have none in common. */
    public static Optional<String> winner(List<List<Protocol>> offers) {
        Map<String, Integer> votes = new LinkedHashMap<>();
        offers.stream().findFirst().ifPresent(first -> first.forEach(protocol -> votes.put(protocol.name(), 0)));
        for (List<Protocol> offer : offers) {
            votes.keySet().retainAll(offer.stream().map(Protocol::name).collect(Collectors.toSet()));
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
}
