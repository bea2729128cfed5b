package io.rookery.broker.survey;

import io.rookery.protocol.Grouping;
import io.rookery.protocol.message.DescribeLogDirsRequest;
import io.rookery.protocol.message.DescribeLogDirsResponse;
import io.rookery.runtime.Stages;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletionStage;

/** The logs of one topic that one broker has set aside. */
public record StrayCount(int broker, String topic, int logs) {
    private static final int VERSION = 2;

    /** A broker that does not answer counts as having none. */
    public static CompletionStage<List<StrayCount>> on(Collection<Integer> brokers, Asker asker) {
        var request = new DescribeLogDirsRequest(List.of(), true);
        return Stages.all(brokers.stream()
                        .map(broker -> asker.ask(broker, request, VERSION)
                                .thenApply(answer -> count(
                                        broker,
                                        answer.map(DescribeLogDirsResponse::strayLogs)
                                                .orElse(List.of()))))
                        .toList())
                .thenApply(all -> all.stream().flatMap(List::stream).toList());
    }

    private static List<StrayCount> count(int broker, List<DescribeLogDirsResponse.StrayLog> logs) {
        return Grouping.byTopic(
                logs,
                DescribeLogDirsResponse.StrayLog::topic,
                (topic, ofTopic) -> new StrayCount(broker, topic, ofTopic.size()));
    }
}
