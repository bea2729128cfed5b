package io.rookery.healing.plan;

import static java.util.Objects.requireNonNull;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * Evens out preferred leaders by reordering replicas, which copies nothing. A broker that shares no partition with
 * an idler one passes a leadership along a chain, so the result is as even as the replicas allow.
 */
final class LeaderBalance {
    private static final Comparator<DraftBroker> BY_LEADERS =
            Comparator.comparingInt(draftBroker -> draftBroker.leaders);

    private final DraftLayout draft;
    /** By leader and follower, the partitions that could pass between them. Stale ones are dropped when met. */
    private final Map<DraftBroker, Map<DraftBroker, Deque<Integer>>> offers = new HashMap<>();

    LeaderBalance(DraftLayout draft) {
        this.draft = draft;
        IntStream.range(0, draft.size()).forEach(this::offer);
    }

    void run() {
        List<DraftBroker> open = new ArrayList<>(draft.receivers());
        while (!open.isEmpty()) {
            DraftBroker busiest = Collections.max(open, BY_LEADERS);
            if (!relieve(busiest)) {
                open.remove(busiest);
            }
        }
    }

    /** Searches breadth first, so the shortest chain is taken. */
    private boolean relieve(DraftBroker busiest) {
        Map<DraftBroker, DraftBroker> givers = new HashMap<>(Map.of(busiest, busiest));
        List<DraftBroker> reached = List.of(busiest);
        while (!reached.isEmpty()) {
            DraftBroker idlest = Collections.min(reached, BY_LEADERS);
            if (idlest.leaders < busiest.leaders - 1) {
                passAlong(givers, busiest, idlest);
                return true;
            }
            reached = takersFrom(reached, givers);
        }
        return false;
    }

    private List<DraftBroker> takersFrom(List<DraftBroker> leaders, Map<DraftBroker, DraftBroker> givers) {
        List<DraftBroker> takers = new ArrayList<>();
        for (DraftBroker leader : leaders) {
            offersOf(leader).forEach((follower, partitions) -> {
                if (follower.mayReceive && !givers.containsKey(follower) && stillLeadsAny(leader, partitions)) {
                    givers.put(follower, leader);
                    takers.add(follower);
                }
            });
        }
        return takers;
    }

    private void passAlong(Map<DraftBroker, DraftBroker> givers, DraftBroker first, DraftBroker last) {
        DraftBroker taker = last;
        while (!taker.equals(first)) {
            DraftBroker giver = requireNonNull(givers.get(taker));
            int partition = requireNonNull(offersOf(giver).get(taker)).remove();
            draft.prefer(partition, taker);
            offer(partition);
            taker = giver;
        }
    }

    private boolean stillLeadsAny(DraftBroker leader, Deque<Integer> partitions) {
        while (!partitions.isEmpty()
                && !draft.replicas(partitions.element()).get(0).equals(leader)) {
            partitions.remove();
        }
        return !partitions.isEmpty();
    }

    private void offer(int partition) {
        List<DraftBroker> replicas = draft.replicas(partition);
        for (DraftBroker follower : replicas.subList(1, replicas.size())) {
            offersOf(replicas.get(0))
                    .computeIfAbsent(follower, draftBroker -> new ArrayDeque<>())
                    .push(partition);
        }
    }

    private Map<DraftBroker, Deque<Integer>> offersOf(DraftBroker leader) {
        return offers.computeIfAbsent(leader, draftBroker -> new LinkedHashMap<>());
    }
}
