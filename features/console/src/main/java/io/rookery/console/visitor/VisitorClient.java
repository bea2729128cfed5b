package io.rookery.console.visitor;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.rookery.api.BrokerContext;
import io.rookery.api.metadata.InternalTopics;
import io.rookery.api.metadata.MetadataCache;
import io.rookery.api.route.AuditEntry;
import io.rookery.console.survey.ClusterQueries;
import io.rookery.protocol.Bytes;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.Records;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.Uuid;
import io.rookery.protocol.acl.AclOperation;
import io.rookery.protocol.message.Api;
import io.rookery.protocol.message.FindCoordinatorRequest;
import io.rookery.protocol.message.MetadataRequest;
import io.rookery.protocol.message.MetadataResponse;
import io.rookery.protocol.message.OffsetFetchRequest;
import io.rookery.protocol.message.Request;
import io.rookery.protocol.message.RequestHeader;
import io.rookery.protocol.message.Response;
import io.rookery.runtime.Quoting;
import io.rookery.runtime.Stages;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * A Kafka client of this cluster, in one visitor's name. Whatever a view shows or an action does goes through it, so
 * the console has no check of rights of its own. Its stages complete on the lane, and fail with a
 * {@link ConsoleException}. Answers are on the heap, and need no release.
 */
public record VisitorClient(Visitor visitor, VisitorChannels channels, int timeoutMillis) implements ClusterQueries {
    /** What a request that waits for replicas or for the controller should allow, to be answered in time. */
    public static final int WAIT_MILLIS = 8000;

    static final String CLIENT_ID = "rookery-console";

    private static final int BRIEF_MILLIS = 2000;
    // The last that tells the rights on the cluster.
    private static final int METADATA_VERSION = 10;
    private static final int FIND_COORDINATOR_VERSION = 3;
    private static final int OFFSET_FETCH_VERSION = 7;

    public VisitorClient(Visitor visitor, VisitorChannels channels) {
        this(visitor, channels, VisitorSessions.MAX_TIMEOUT_MILLIS);
    }

    /** For a view that would rather show a part than wait for a silent broker. */
    public VisitorClient impatient() {
        return new VisitorClient(visitor, channels, BRIEF_MILLIS);
    }

    /** One attempt, at any broker. */
    public <R extends Response> CompletionStage<R> send(int broker, Request<R> request, int version) {
        var header = new RequestHeader(request.api(), version, 0, CLIENT_ID);
        return completedFuture(request)
                .thenCompose(whole -> channels.exchange(broker, visitor, write(header, whole), timeoutMillis))
                .thenApplyAsync(
                        answer -> {
                            if (answer.errorCode() != ErrorCode.NONE) {
                                throw new ConsoleException(
                                        503,
                                        "Broker %d did not serve the request. %s"
                                                .formatted(broker, answer.errorMessage()));
                            }
                            return header.readResponse(request, answer.message().asBuffer());
                        },
                        lane());
    }

    public <R extends Response> CompletionStage<R> sendHere(Request<R> request, int version) {
        return send(context().brokerId(), request, version);
    }

    /** For a request that any broker takes. It goes to this one if that one is down. */
    public <R extends Response> CompletionStage<R> sendPreferring(int broker, Request<R> request, int version) {
        return send(
                metadata().snapshot().brokers().containsKey(broker)
                        ? broker
                        : context().brokerId(),
                request,
                version);
    }

    public <R extends Response> CompletionStage<R> sendToController(Request<R> request, int version) {
        int controller = metadata().snapshot().liveControllerId();
        return controller < 0
                ? CompletableFuture.failedFuture(new ConsoleException(503, "There is no controller. Try again."))
                : send(controller, request, version);
    }

    @Override
    public <R extends Response> CompletionStage<Optional<R>> ask(int broker, Request<R> request, int version) {
        return send(broker, request, version)
                .handleAsync(
                        (response, failure) -> {
                            if (failure != null && !(Stages.cause(failure) instanceof ConsoleException)) {
                                throw new CompletionException(Stages.cause(failure));
                            }
                            return Optional.ofNullable(response);
                        },
                        lane());
    }

    /** For finding brokers. It knows every topic, so nothing may be shown on its word alone. */
    @Override
    public MetadataCache metadata() {
        return context().metadata();
    }

    @Override
    public Executor lane() {
        return channels.lane();
    }

    public BrokerContext context() {
        return channels.context();
    }

    /** With the visitor's rights. Null stands for all the topics that the visitor may describe. */
    public CompletionStage<MetadataResponse> describe(@Nullable List<String> topics) {
        return sendHere(
                new MetadataRequest(
                        topics == null
                                ? null
                                : topics.stream()
                                        .map(name -> new MetadataRequest.Topic(Uuid.ZERO, name))
                                        .toList(),
                        false,
                        true,
                        true),
                METADATA_VERSION);
    }

    public CompletionStage<MetadataResponse.Topic> topic(String name) {
        return describe(List.of(name)).thenApply(VisitorClient::onlyTopic);
    }

    public static MetadataResponse.Topic onlyTopic(MetadataResponse answer) {
        MetadataResponse.Topic topic = answer.topics().get(0);
        ConsoleException.check("show topic " + Quoting.quote(String.valueOf(topic.name())), topic.errorCode(), null);
        return topic;
    }

    /**
     * Reads the operations that an answer lists as authorized. A view uses it to leave out a request that would be
     * refused, which would put a denial in the audit log at each refresh.
     */
    public static boolean allows(int operations, AclOperation operation) {
        return (operations & operation.bits()) != 0;
    }

    public CompletionStage<Integer> coordinatorOf(String group) {
        String attempt = "show group " + Quoting.quote(group);
        // The question would create that topic.
        if (metadata().snapshot().topic(InternalTopics.OFFSETS).isEmpty()) {
            return CompletableFuture.failedFuture(ConsoleException.of(attempt, ErrorCode.GROUP_ID_NOT_FOUND, null));
        }
        return sendHere(FindCoordinatorRequest.builder().key(group).build(), FIND_COORDINATOR_VERSION)
                .thenApply(found -> {
                    ConsoleException.check(attempt, found.errorCode(), found.errorMessage());
                    return found.nodeId();
                });
    }

    /** In the topics that the visitor may describe. */
    public CompletionStage<SortedMap<TopicPartition, Long>> committedOffsets(int coordinator, String group) {
        var request = OffsetFetchRequest.builder().groupId(group).topics(null).build();
        return send(coordinator, request, OFFSET_FETCH_VERSION).thenApply(answer -> {
            ConsoleException.check("read the offsets of group " + Quoting.quote(group), answer.errorCode(), null);
            SortedMap<TopicPartition, Long> committed = new TreeMap<>();
            for (var topic : answer.topics()) {
                topic.partitions().stream()
                        .filter(partition -> partition.committedOffset() >= 0)
                        .forEach(partition -> committed.put(
                                new TopicPartition(topic.name(), partition.partitionIndex()),
                                partition.committedOffset()));
            }
            return committed;
        });
    }

    /** For a change through an API that is not audited, because it is everyday work when an application uses it. */
    public void audit(Api api, AuditEntry entry) {
        channels.audit(visitor, new RequestHeader(api, api.maxVersion(), 0, CLIENT_ID), entry);
    }

    private static Bytes write(RequestHeader header, Request<?> request) {
        try {
            ByteBuf frame = Unpooled.buffer();
            header.writeRequest(request, frame, Records::copyTo);
            return Bytes.wrap(ByteBufUtil.getBytes(frame));
        } catch (IllegalArgumentException tooLong) {
            throw ConsoleException.invalid(tooLong.getMessage() + ". Use a shorter name or value.");
        } finally {
            request.release();
        }
    }
}
