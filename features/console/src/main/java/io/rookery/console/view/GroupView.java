package io.rookery.console.view;

import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.console.queue.QueueSurvey;
import io.rookery.console.route.ConsoleRoute;
import io.rookery.console.survey.OffsetRange;
import io.rookery.console.survey.OffsetRanges;
import io.rookery.console.visitor.ConsoleException;
import io.rookery.console.visitor.VisitorClient;
import io.rookery.protocol.Bytes;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.MalformedMessageException;
import io.rookery.protocol.MessageReader;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.message.ConsumerGroupDescribeRequest;
import io.rookery.protocol.message.ConsumerGroupDescribeResponse;
import io.rookery.protocol.message.DescribeGroupsRequest;
import io.rookery.protocol.message.DescribeGroupsResponse;
import io.rookery.protocol.message.DescribeSharePartitionsResponse;
import io.rookery.protocol.message.ShareGroupDescribeRequest;
import io.rookery.runtime.Quoting;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletionStage;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A group's members, and its offset and lag in each partition; for a queue, the state of its jobs there. */
public final class GroupView {
    private static final int CLASSIC_VERSION = 5;
    private static final int SHARE_VERSION = 1;

    record Shown(
            String state,
            String type,
            String assignor,
            int coordinator,
            List<Member> members,
            List<Offset> offsets,
            List<Jobs> jobs) {}

    /** The counts and the age are null if the leader gave none, and the age also if no job is unfinished. */
    record Jobs(
            String topic,
            int partition,
            @Nullable JobCounts counts,
            @Nullable Long oldestMillis,
            List<String> problems) {}

    record JobCounts(
            long start, long lag, long waiting, long held, long backingOff, long unwritten, long dead, long missed) {}

    record Member(
            String id, @Nullable String instanceId, String clientId, String host, List<TopicPartition> assigned) {}

    /** What is unknown is null. The missed offsets were removed before the group read them. */
    record Offset(
            String topic,
            int partition,
            @Nullable Long committed,
            @Nullable Long end,
            @Nullable Long lag,
            long missed) {}

    private record Membership(String state, String type, String assignor, List<Member> members) {}

    private final VisitorClient client;
    private final String group;
    private final int coordinator;

    private GroupView(VisitorClient client, String group, int coordinator) {
        this.client = client;
        this.group = group;
        this.coordinator = coordinator;
    }

    public static ConsoleRoute route() {
        return ConsoleRoute.view("group", visit -> {
            String group = visit.text("group");
            return visit.client()
                    .coordinatorOf(group)
                    .thenCompose(coordinator -> new GroupView(visit.client(), group, coordinator).show());
        });
    }

    private CompletionStage<Shown> show() {
        // Each kind of group has its own request. That for classic groups also answers for the consumer protocol.
        return (client.context().features().areOn() && !group.isEmpty() ? describeConsumer() : describeClassic())
                .thenCompose(membership ->
                        membership.type().equals("share") ? showQueue(membership) : showOffsets(membership));
    }

    private CompletionStage<Shown> showOffsets(Membership membership) {
        return client.committedOffsets(coordinator, group)
                .thenCompose(committed -> OffsetRanges.of(committed.keySet(), client.impatient())
                        .thenApply(ranges -> shown(membership, offsets(membership, committed, ranges), List.of())));
    }

    private CompletionStage<Shown> showQueue(Membership membership) {
        return QueueSurvey.of(client, group)
                .thenApply(queue -> shown(
                        membership,
                        List.of(),
                        queue.parts().entrySet().stream()
                                .map(part -> jobs(part.getKey(), part.getValue().summary()))
                                .toList()));
    }

    private Shown shown(Membership membership, List<Offset> offsets, List<Jobs> jobs) {
        return new Shown(
                membership.state(),
                membership.type(),
                membership.assignor(),
                coordinator,
                membership.members(),
                offsets,
                jobs);
    }

    private Jobs jobs(TopicPartition id, DescribeSharePartitionsResponse.Partition told) {
        if (told.errorCode() != ErrorCode.NONE) {
            String reason = requireNonNullElse(told.errorMessage(), "The leader answered " + told.errorCode() + ".");
            return new Jobs(id.topic(), id.partition(), null, null, List.of(reason));
        }
        long now = client.context().environment().clock().wallMillis();
        return new Jobs(
                id.topic(),
                id.partition(),
                new JobCounts(
                        told.startOffset(),
                        Math.max(0, told.lag()),
                        told.waiting(),
                        told.held(),
                        told.backingOff(),
                        told.deadLettersWaiting(),
                        told.dead(),
                        told.removedByRetention()),
                told.oldestTimestamp() < 0 ? null : Long.valueOf(Math.max(0, now - told.oldestTimestamp())),
                Stream.concat(Stream.ofNullable(told.problem()), Stream.ofNullable(told.deadLetterProblem()))
                        .toList());
    }

    private static List<Offset> offsets(
            Membership membership, Map<TopicPartition, Long> committed, Map<TopicPartition, OffsetRange> ranges) {
        Set<TopicPartition> partitions = new TreeSet<>(committed.keySet());
        membership.members().forEach(member -> partitions.addAll(member.assigned()));
        return partitions.stream()
                .map(id -> {
                    Long offset = committed.get(id);
                    OffsetRange range = ranges.get(id);
                    return offset == null || range == null
                            ? new Offset(id.topic(), id.partition(), offset, null, null, 0)
                            : new Offset(
                                    id.topic(),
                                    id.partition(),
                                    offset,
                                    range.end(),
                                    range.lagOf(offset),
                                    range.missedSince(offset));
                })
                .toList();
    }

    private CompletionStage<Membership> describeClassic() {
        return client.send(coordinator, new DescribeGroupsRequest(List.of(group), false), CLASSIC_VERSION)
                .thenCompose(answer -> {
                    DescribeGroupsResponse.Group found = answer.groups().get(0);
                    if (found.errorCode() == ErrorCode.GROUP_ID_NOT_FOUND
                            || found.groupState().equals("Dead")) {
                        if (client.context().features().areOn()) {
                            return describeShare();
                        }
                        throw ConsoleException.of(attempt(), ErrorCode.GROUP_ID_NOT_FOUND, null);
                    }
                    ConsoleException.check(attempt(), found.errorCode(), null);
                    List<Member> members = found.members().stream()
                            .map(member -> new Member(
                                    member.memberId(),
                                    member.groupInstanceId(),
                                    member.clientId(),
                                    member.clientHost(),
                                    found.protocolType().equals("consumer")
                                            ? readAssignment(member.memberAssignment())
                                            : List.of()))
                            .toList();
                    return completedFuture(
                            new Membership(found.groupState(), "classic", found.protocolData(), members));
                });
    }

    private CompletionStage<Membership> describeConsumer() {
        return client.send(coordinator, new ConsumerGroupDescribeRequest(List.of(group), false), 0)
                .thenCompose(answer -> {
                    ConsumerGroupDescribeResponse.Group found = answer.groups().get(0);
                    if (found.errorCode() == ErrorCode.GROUP_ID_NOT_FOUND) {
                        return describeClassic();
                    }
                    ConsoleException.check(attempt(), found.errorCode(), found.errorMessage());
                    List<Member> members = found.members().stream()
                            .map(member -> new Member(
                                    member.memberId(),
                                    member.instanceId(),
                                    member.clientId(),
                                    member.clientHost(),
                                    member.assignment().topicPartitions().stream()
                                            .flatMap(topic -> topic.partitions().stream()
                                                    .map(index -> new TopicPartition(topic.topicName(), index)))
                                            .toList()))
                            .toList();
                    return completedFuture(
                            new Membership(found.groupState(), "consumer", found.assignorName(), members));
                });
    }

    private CompletionStage<Membership> describeShare() {
        return client.send(coordinator, new ShareGroupDescribeRequest(List.of(group), false), SHARE_VERSION)
                .thenApply(answer -> {
                    var found = answer.groups().get(0);
                    boolean isMissing = found.errorCode() == ErrorCode.GROUP_ID_NOT_FOUND;
                    ConsoleException.check(attempt(), found.errorCode(), isMissing ? null : found.errorMessage());
                    List<Member> members = found.members().stream()
                            .map(member -> new Member(
                                    member.memberId(),
                                    null,
                                    member.clientId(),
                                    member.clientHost(),
                                    member.assignment().topicPartitions().stream()
                                            .flatMap(topic -> topic.partitions().stream()
                                                    .map(index -> new TopicPartition(topic.topicName(), index)))
                                            .toList()))
                            .toList();
                    return new Membership(found.groupState(), "share", found.assignorName(), members);
                });
    }

    private String attempt() {
        return "show group " + Quoting.quote(group);
    }

    /** The group's leader has written these bytes, so they may be anything. Every version starts in the same way. */
    private static List<TopicPartition> readAssignment(Bytes assignment) {
        try {
            return MessageReader.read(assignment.asBuffer(), 0, false, in -> {
                in.int16();
                List<List<TopicPartition>> topics = in.array(topic -> {
                    String name = topic.string();
                    return topic.array(partition -> new TopicPartition(name, partition.int32()));
                });
                return topics.stream().flatMap(List::stream).toList();
            });
        } catch (MalformedMessageException somethingElse) {
            return List.of();
        }
    }
}
