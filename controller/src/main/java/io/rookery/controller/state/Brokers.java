package io.rookery.controller.state;

import java.util.ArrayList;
import java.util.List;
import java.util.function.IntPredicate;

/** Picks from lists of broker ids. A failover does so millions of times before the JIT compiler has made streams cheap. */
final class Brokers {
    private Brokers() {}

    static List<Integer> those(List<Integer> brokers, IntPredicate wanted) {
        List<Integer> found = new ArrayList<>(brokers.size());
        for (int index = 0; index < brokers.size(); index++) {
            if (wanted.test(brokers.get(index))) {
                found.add(brokers.get(index));
            }
        }
        return List.copyOf(found);
    }
}
