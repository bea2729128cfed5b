package io.rookery.healing.plan;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class DiskSpaceTest {
    @Test
    void disksAddUpButCopiesCountOnlyOnTheFullest() {
        assertThat(DiskSpace.ofDirectories(List.of(new DiskSpace(1000, 900), new DiskSpace(1000, 300))))
                .contains(new DiskSpace(2000, 1200, 600));
    }

    @Test
    void directoriesOnOneFileSystemCountOnceAndNewDisksOfOneModelDoNot() {
        var shared = new DiskSpace(1000, 400);
        var fresh = new DiskSpace(1000, 950);

        assertThat(DiskSpace.ofDirectories(List.of(shared, shared))).contains(shared);
        assertThat(DiskSpace.ofDirectories(List.of(fresh, fresh))).contains(new DiskSpace(2000, 1900));
    }

    @Test
    void aSizeThatIsMissingOrBoundlessIsNotKnown() {
        assertThat(DiskSpace.ofDirectories(List.of())).isEmpty();
        assertThat(DiskSpace.ofDirectories(List.of(new DiskSpace(1000, 900), new DiskSpace(-1, -1))))
                .isEmpty();
        assertThat(DiskSpace.ofDirectories(List.of(new DiskSpace(Long.MAX_VALUE, Long.MAX_VALUE))))
                .isEmpty();
    }

    @Test
    void aReplicaThatIsStillLeavingMakesNoRoomForCopies() {
        DiskSpace disk = new DiskSpace(1000, 500).expecting(100, 300);

        assertThat(disk.freeBytes()).isEqualTo(700);
        assertThat(disk.roomForCopies()).isEqualTo(300);
    }
}
