package io.rookery.console.survey;

import io.rookery.protocol.Grouping;
import io.rookery.protocol.message.DescribeLogDirsRequest;
import io.rookery.protocol.message.DescribeLogDirsResponse;
import io.rookery.runtime.Stages;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletionStage;

/** What is amiss in the brokers' log directories. A broker that does not answer counts as having nothing. */
public record LogDirectorySurvey(List<StrayCount> strays, List<FullDisk> fullDisks) {
    private static final int VERSION = 2;

    /** A log directory that is running out of room. */
    public record FullDisk(int broker, String directory) {}

    public static CompletionStage<LogDirectorySurvey> of(Collection<Integer> brokers, ClusterQueries queries) {
        var request = new DescribeLogDirsRequest(List.of(), true);
        return Stages.all(brokers.stream()
                        .map(broker -> queries.ask(broker, request, VERSION)
                                .thenApply(answer -> answer.map(found -> read(broker, found))
                                        .orElse(new LogDirectorySurvey(List.of(), List.of()))))
                        .toList())
                .thenApply(all -> new LogDirectorySurvey(
                        all.stream().flatMap(one -> one.strays.stream()).toList(),
                        all.stream().flatMap(one -> one.fullDisks.stream()).toList()));
    }

    private static LogDirectorySurvey read(int broker, DescribeLogDirsResponse answer) {
        return new LogDirectorySurvey(
                Grouping.byTopic(
                        Objects.requireNonNullElse(answer.strayLogs(), List.of()),
                        DescribeLogDirsResponse.StrayLog::topic,
                        (topic, ofTopic) -> new StrayCount(broker, topic, ofTopic.size())),
                answer.results().stream()
                        .filter(DescribeLogDirsResponse.Directory::isFull)
                        .map(directory -> new FullDisk(broker, directory.logDir()))
                        .toList());
    }
}
