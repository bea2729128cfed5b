package io.rookery.simulator.run;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;

/** The choices of a run, all drawn from its seed. */
record SeededChoices(Random random) {
    boolean oneIn(int count) {
        return random.nextInt(count) == 0;
    }

    int between(int least, int most) {
        return least + random.nextInt(most - least + 1);
    }

    /** Each order of magnitude is as likely as any other, since races hide at every scale. */
    int upTo(int most) {
        return (int) StrictMath.pow(most + 1, random.nextDouble());
    }

    <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    <T> List<T> pick(int count, List<T> choices) {
        List<T> shuffled = new ArrayList<>(choices);
        Collections.shuffle(shuffled, random);
        return List.copyOf(shuffled.subList(0, count));
    }
}
