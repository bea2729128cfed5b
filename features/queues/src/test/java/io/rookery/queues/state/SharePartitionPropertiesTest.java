package io.rookery.queues.state;

import static io.rookery.queues.state.SharePartitionFixture.ACCEPT;
import static io.rookery.queues.state.SharePartitionFixture.LOCK_MILLIS;
import static io.rookery.queues.state.SharePartitionFixture.REJECT;
import static io.rookery.queues.state.SharePartitionFixture.RELEASE;
import static io.rookery.queues.state.SharePartitionFixture.RENEW;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rookery.protocol.ApiException;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

/**
 * Compares a share partition with a model that has a state for each offset. The failovers cover KAFKA-18494 and
 * KAFKA-19632, and the writes that come between locks' ends cover KAFKA-18084 and KAFKA-19476.
 */
class SharePartitionPropertiesTest {
    private static final int OFFSETS = 1000;
    private static final List<String> MEMBERS = List.of("a", "b", "c");

    private enum Stage {
        READY,
        HELD,
        OWED,
        DONE
    }

    /** The time is when it is due, or when its lock ends. */
    private record Job(Stage stage, int deliveries, String member, long millis) {}

    private static final class Run {
        final Random random;
        final SharePartitionFixture queue;
        Job[] jobs = new Job[OFFSETS];
        Job[] stored;

        Run(long seed) {
            random = new Random(seed);
            Long[] backOff = random.nextBoolean() ? new Long[0] : new Long[] {30L, 20_000L};
            queue = new SharePartitionFixture(
                    2 + random.nextInt(5), 20 + random.nextInt(400), random.nextBoolean(), backOff);
            queue.logEnd = OFFSETS;
            int holes = 2 + random.nextInt(30);
            queue.present = offset -> offset % holes != 1;
            Arrays.setAll(jobs, offset -> new Job(queue.present.test(offset) ? Stage.READY : Stage.DONE, 0, "", 0));
            stored = jobs.clone();
        }

        void step() {
            String member = MEMBERS.get(random.nextInt(MEMBERS.size()));
            int choice = random.nextInt(100);
            if (choice < 30) {
                acquire(member);
            } else if (choice < 70) {
                acknowledge(member);
            } else if (choice < 76) {
                pass(random.nextInt(LOCK_MILLIS / 2));
            } else if (choice < 77) {
                queue.partition.releaseAll(member, queue.monotonic());
                offsets(job -> job.stage() == Stage.HELD && job.member().equals(member))
                        .forEach(this::retry);
            } else if (choice < 80) {
                archive();
            } else if (choice < 83) {
                redrive(random.nextInt(OFFSETS));
            } else if (choice < 97) {
                store();
            } else {
                queue.failOver();
                jobs = stored.clone();
            }
            ShareSummary summary = queue.summary();
            assertThat(List.of(summary.held(), summary.deadLettersWaiting(), summary.backingOff()))
                    .containsExactly(
                            count(job -> job.stage() == Stage.HELD),
                            count(job -> job.stage() == Stage.OWED),
                            count(job -> job.stage() == Stage.READY && job.millis() > queue.now));
            assertThat(summary.held()).isLessThanOrEqualTo(queue.rules.maxLocks());
            assertThat(summary.startOffset())
                    .isLessThanOrEqualTo(offsets(job -> job.stage() != Stage.DONE)
                            .findFirst()
                            .orElse(OFFSETS));
        }

        void acquire(String member) {
            int wanted = 1 + random.nextInt(60);
            boolean isStrict = random.nextBoolean();
            boolean canGetAny = count(job -> job.stage() == Stage.READY && job.millis() <= queue.now) > 0
                    && count(job -> job.stage() == Stage.HELD) < queue.rules.maxLocks();
            List<RecordRange> taken = queue.acquire(member, wanted, isStrict);
            assertThat(!taken.isEmpty()).isEqualTo(canGetAny);
            assertThat(taken.stream().mapToLong(RecordRange::size).sum())
                    .isLessThanOrEqualTo(isStrict ? wanted : wanted + 9);
            for (RecordRange range : taken) {
                for (int offset = (int) range.first(); offset <= range.last(); offset++) {
                    Job job = jobs[offset];
                    assertThat(job.stage() == Stage.READY
                                    && job.millis() <= queue.now
                                    && job.deliveries() + 1 == range.deliveries())
                            .as("%s was handed out as %s", job, range)
                            .isTrue();
                    jobs[offset] = new Job(Stage.HELD, range.deliveries(), member, queue.now + LOCK_MILLIS);
                }
            }
        }

        void acknowledge(String member) {
            Predicate<Job> isHeld =
                    job -> job.stage() == Stage.HELD && job.member().equals(member);
            int[] held = offsets(isHeld).toArray();
            int first = held.length == 0 ? random.nextInt(OFFSETS) : held[random.nextInt(held.length)];
            int last = first;
            while (last + 1 < OFFSETS && (isHeld.test(jobs[last + 1]) || random.nextInt(20) == 0)) {
                last++;
            }
            Byte[] types = random.ints(last - first + 1, 1, 5)
                    .mapToObj(type -> (byte) type)
                    .toArray(Byte[]::new);
            if (!Arrays.stream(jobs, first, last + 1).allMatch(isHeld)) {
                assertThatThrownBy(() -> queue.acknowledge(member, first, first + types.length - 1, types))
                        .isInstanceOf(ApiException.class);
                return;
            }
            queue.acknowledge(member, first, last, types);
            for (int offset = first; offset <= last; offset++) {
                switch (types[offset - first]) {
                    case ACCEPT -> move(offset, Stage.DONE, 0);
                    case RELEASE -> retry(offset);
                    case REJECT -> giveUp(offset);
                    case RENEW -> move(offset, Stage.HELD, queue.now + LOCK_MILLIS);
                    default -> throw new AssertionError();
                }
            }
        }

        void pass(long millis) {
            queue.now += millis;
            queue.partition.advanceTime(queue.monotonic());
            offsets(job -> job.stage() == Stage.HELD && job.millis() <= queue.now)
                    .forEach(this::retry);
        }

        void archive() {
            queue.partition.nextArchiving(0).ifPresent(range -> {
                queue.partition.archive(range, true);
                for (int offset = (int) range.first(); offset <= range.last(); offset++) {
                    assertThat(jobs[offset].stage()).isEqualTo(Stage.OWED);
                    move(offset, Stage.DONE, 0);
                }
            });
        }

        void redrive(int offset) {
            if (queue.present.test(offset) && queue.partition.isFinished(offset)) {
                assertThat(jobs[offset].stage()).isEqualTo(Stage.DONE);
                queue.partition.redrive(offset);
                jobs[offset] = new Job(Stage.READY, 0, "", 0);
            }
        }

        void store() {
            StateChanges changes = queue.store();
            assertThat(changes.deletes()).noneMatch(changes.puts()::containsKey);
            Arrays.setAll(
                    stored,
                    offset -> jobs[offset].stage() == Stage.HELD
                            ? new Job(Stage.READY, jobs[offset].deliveries() - 1, "", 0)
                            : jobs[offset]);
        }

        void retry(int offset) {
            long wait = queue.rules.backOffAfter(jobs[offset].deliveries());
            if (jobs[offset].deliveries() >= queue.rules.deliveryLimit()) {
                giveUp(offset);
            } else {
                move(offset, Stage.READY, wait == 0 ? 0 : queue.now + wait + 1);
            }
        }

        void giveUp(int offset) {
            move(offset, queue.rules.hasDeadLetters() ? Stage.OWED : Stage.DONE, 0);
        }

        void move(int offset, Stage stage, long millis) {
            jobs[offset] = new Job(stage, jobs[offset].deliveries(), jobs[offset].member(), millis);
        }

        IntStream offsets(Predicate<Job> which) {
            return IntStream.range(0, OFFSETS).filter(offset -> which.test(jobs[offset]));
        }

        long count(Predicate<Job> which) {
            return offsets(which).count();
        }
    }

    @Property(seed = "18", tries = 60)
    void itAgreesWithTheModelAndEndsWithEveryRecordFinished(@ForAll long seed) {
        var run = new Run(seed);
        for (int step = 0; step < 500; step++) {
            run.step();
        }
        run.pass(LOCK_MILLIS);
        run.pass(30_000);
        while (run.queue.summary().lag() > 0) {
            run.acquire("last");
            run.offsets(job -> job.stage() == Stage.HELD).forEach(offset -> {
                run.queue.acknowledge("last", offset, offset, ACCEPT);
                run.move(offset, Stage.DONE, 0);
            });
            run.archive();
            run.store();
        }
        run.store();

        assertThat(run.count(job -> job.stage() == Stage.DONE)).isEqualTo(OFFSETS);
        assertThat(run.queue.entries).hasSize(1);
    }
}
