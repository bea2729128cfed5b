package io.rookery.cli.reassign;

import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.cli.console.ByteRateConverter;
import io.rookery.healing.plan.PlannedReassignment;
import io.rookery.protocol.TopicPartition;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ThrottlingTest {
    @ParameterizedTest
    @CsvSource({"5000,5000", "50MB,50000000", "1.5 kib,1536", "1GiB/s,1073741824", "10m,10000000"})
    void aRateHasAnOptionalUnit(String text, long bytes) {
        assertThat(new ByteRateConverter().convert(text).bytes()).isEqualTo(bytes);
    }

    @Test
    void anOperatorsEntriesSurviveOursEvenForTheSameReplica() {
        ThrottleList theirs = ThrottleList.parse("0:4, 10:1");
        ThrottleList both = theirs.with(List.of(reassignment(0), reassignment(1)), PlannedReassignment::added);

        assertThat(both.value()).isEqualTo("0:4,10:1,1:4");
        assertThat(both.without(theirs).value()).isEqualTo("1:4");
        assertThat(both.without(both.without(theirs))).isEqualTo(theirs);
    }

    @Test
    void aStarCoversOurs() {
        assertThat(ThrottleList.parse("*")
                        .with(List.of(reassignment(0)), PlannedReassignment::added)
                        .value())
                .isEqualTo("*");
    }

    @Test
    void aLargeTopicIsReassignedInRoundsWhoseListsFitInASetting() {
        List<PlannedReassignment> reassignments = IntStream.range(0, 20_000)
                .mapToObj(ThrottlingTest::reassignment)
                .toList();

        List<List<PlannedReassignment>> rounds = ReassignmentRunner.rounds(reassignments);

        assertThat(rounds.stream().flatMap(List::stream).toList()).isEqualTo(reassignments);
        rounds.forEach(round -> assertThat(ThrottleList.parse("")
                        .with(round, PlannedReassignment::from)
                        .value()
                        .length())
                .isLessThan(Short.MAX_VALUE));
    }

    private static PlannedReassignment reassignment(int partition) {
        return new PlannedReassignment(
                new TopicPartition("t", partition),
                List.of(1_000_001, 1_000_002, 3),
                List.of(1_000_001, 1_000_002, 4),
                0);
    }
}
