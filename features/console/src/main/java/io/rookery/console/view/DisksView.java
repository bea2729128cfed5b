package io.rookery.console.view;

import io.rookery.console.route.ConsoleRoute;
import io.rookery.console.survey.LogSizes;
import io.rookery.console.visitor.ConsoleException;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.message.DescribeLogDirsResponse;
import java.util.ArrayList;
import java.util.List;

/** Every live broker's log directories. */
public final class DisksView {
    record Shown(List<Directory> directories, List<Integer> silent) {}

    /** A directory that is offline has no sizes. */
    record Directory(
            int broker,
            String path,
            boolean online,
            boolean full,
            long totalBytes,
            long usableBytes,
            long logBytes,
            int logs) {}

    private DisksView() {}

    public static ConsoleRoute route() {
        return ConsoleRoute.view(
                "disks", visit -> LogSizes.of(null, visit.client().impatient()).thenApply(DisksView::show));
    }

    private static Shown show(LogSizes sizes) {
        if (sizes.isDenied()) {
            throw ConsoleException.of("show the disks", ErrorCode.CLUSTER_AUTHORIZATION_FAILED, null);
        }
        List<Directory> directories = new ArrayList<>();
        sizes.answers().forEach((broker, answer) -> {
            for (var directory : answer.results()) {
                var logs = directory.topics().stream()
                        .flatMap(topic -> topic.partitions().stream())
                        .mapToLong(DescribeLogDirsResponse.Partition::partitionSize)
                        .summaryStatistics();
                directories.add(new Directory(
                        broker,
                        directory.logDir(),
                        directory.errorCode() == ErrorCode.NONE,
                        directory.isFull(),
                        directory.totalBytes(),
                        directory.usableBytes(),
                        logs.getSum(),
                        (int) logs.getCount()));
            }
        });
        return new Shown(directories, sizes.silent());
    }
}
