package io.rookery.routing.cursor;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rookery.protocol.Uuid;
import io.rookery.routing.cursor.RouteCursor.Mark;
import io.rookery.routing.cursor.RouteRevisions.Revision;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class RouteCursorTest {
    private static final int SIZE = 24;

    @Property(tries = 200, seed = "19")
    void itCoversExactlyWhatItWasToldOfWhereverClocksGo(@ForAll long seed) {
        var random = new Random(seed);
        RouteCursor cursor = RouteCursor.startingAt(0, -1);
        Set<DuePosition> covered = new HashSet<>();
        for (int step = 0; step < 20; step++) {
            long scanned = cursor.scanOffset();
            long offset = random.nextLong(scanned + 1);
            switch (random.nextInt(6)) {
                case 0 -> {
                    cursor = cursor.owingFrom(offset);
                    all().filter(record -> record.offset() < offset).forEach(covered::add);
                }
                case 1 -> {
                    cursor = cursor.truncatedTo(offset, 0);
                    covered.removeIf(record -> record.offset() >= offset);
                }
                default -> {
                    var mark = new Mark(
                            Math.min(SIZE, scanned + random.nextInt(4)),
                            new DuePosition(1 + random.nextInt(SIZE), random.nextInt(SIZE)));
                    cursor = cursor.advancedTo(mark, 0);
                    all().filter(record -> record.offset() < mark.scanOffset() && !record.isAfter(mark.watermark()))
                            .forEach(covered::add);
                }
            }
            assertThat(all().filter(cursor::covers).collect(Collectors.toSet())).isEqualTo(covered);
            assertThat(RouteFormat.cursorIn(RouteFormat.encode(cursor))).isEqualTo(cursor);
        }
    }

    @Test
    void aSecondMarkLastsOnlyUntilTheClockHasCaughtUp() {
        RouteCursor behind = RouteCursor.startingAt(0, -1)
                .advancedTo(new Mark(10, DuePosition.endOf(5000)), 0)
                .advancedTo(new Mark(12, DuePosition.endOf(1000)), 1);

        assertThat(behind.covers(new DuePosition(3000, 9))).isTrue();
        assertThat(behind.covers(new DuePosition(3000, 10))).isFalse();
        assertThat(behind.advancedTo(new Mark(12, DuePosition.endOf(5000)), 1).marks())
                .hasSize(1);
    }

    @Test
    void aRevisionIsKeptWhileItsRecordsWait() {
        RouteRevisions revisions = RouteRevisions.NONE
                .revised(at(0, 0), "a", 1)
                .revised(at(0, 10), "b", 1)
                .revised(at(0, 20), "b", 2);

        assertThat(revisions.revised(at(5, 30), "b", 2)).isEqualTo(revisions);
        assertThat(revisions.revised(at(10, 20), "c", 3).revisions())
                .containsExactly(new Revision(10, "b", 1), new Revision(20, "c", 3));
        assertThat(revisions.revised(at(30, 30), "d", 0).revisions()).containsExactly(new Revision(30, "d", 0));
    }

    @Test
    void theStoredFormIsFixed() {
        RouteCursor cursor = RouteCursor.startingAt(2, 1).withCopiedAhead(List.of(3L));
        var plan =
                new StepPlan(cursor, "t", new Uuid(4, 5), 6, List.of(new StepPlan.Share(7, 8, 9, List.of(100L, 2L))));
        var revisions = new RouteRevisions(List.of(new Revision(1, "f", 2)));
        String cursorHex =
                "00 00000001 0000000000000002 0000000000000000 7fffffffffffffff 0000000000000002 00000001 00000001 06";
        byte[] planBytes = bytes(cursorHex + "00000001 74 0000000000000004 0000000000000005 0000000000000006"
                + "00000001 00000007 00000008 0000000000000009 00000002 c801 c301");
        byte[] revisionBytes = bytes("00 00000001 0000000000000001 0000000000000002 00000001 66");

        assertThat(RouteFormat.encode(cursor)).isEqualTo(bytes(cursorHex));
        assertThat(RouteFormat.encode(plan)).isEqualTo(planBytes);
        assertThat(RouteFormat.planIn(planBytes)).isEqualTo(plan);
        assertThat(RouteFormat.encode(revisions)).isEqualTo(revisionBytes);
        assertThat(RouteFormat.revisionsIn(revisionBytes)).isEqualTo(revisions);
        assertThatThrownBy(() -> RouteFormat.cursorIn(bytes("01"))).hasMessageContaining("Upgrade this broker");
        assertThatThrownBy(() -> RouteFormat.cursorIn(bytes("0000"))).hasMessageContaining("cannot be read");
    }

    private static byte[] bytes(String hex) {
        return HexFormat.of().parseHex(hex.replace(" ", ""));
    }

    private static RouteCursor at(long owedOffset, long scanOffset) {
        return RouteCursor.startingAt(owedOffset, 0).advancedTo(new Mark(scanOffset, DuePosition.UNDELAYED), 0);
    }

    private static Stream<DuePosition> all() {
        return IntStream.range(0, SIZE * SIZE).mapToObj(index -> new DuePosition(index / SIZE, index % SIZE));
    }
}
