package io.rookery.console.view;

import io.rookery.console.route.ConsoleRoute;
import io.rookery.console.survey.LogSizes;
import io.rookery.console.visitor.ConsoleException;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.Grouping;
import java.util.List;
import java.util.Map;

/** The size of one copy of each topic. */
public final class TopicSizesView {
    /** The bytes are those of the partitions that some broker has told of. */
    record Size(String topic, long bytes, int partitions) {}

    private TopicSizesView() {}

    public static ConsoleRoute route() {
        return ConsoleRoute.view(
                "topic-sizes",
                visit -> LogSizes.of(null, visit.client().impatient()).thenApply(TopicSizesView::sum));
    }

    private static List<Size> sum(LogSizes logs) {
        if (logs.isDenied()) {
            throw ConsoleException.of("show the topics' sizes", ErrorCode.CLUSTER_AUTHORIZATION_FAILED, null);
        }
        return Grouping.byTopic(
                logs.byPartition().entrySet(),
                entry -> entry.getKey().topic(),
                (topic, sizes) -> new Size(
                        topic, sizes.stream().mapToLong(Map.Entry::getValue).sum(), sizes.size()));
    }
}
