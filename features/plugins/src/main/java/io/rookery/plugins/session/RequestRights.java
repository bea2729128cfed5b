package io.rookery.plugins.session;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.api.metadata.MetadataCache;
import io.rookery.api.route.Access;
import io.rookery.api.route.AuthorizedOperations;
import io.rookery.api.route.BlockingRights;
import io.rookery.api.route.ClientConnection;
import io.rookery.api.route.Guard;
import io.rookery.api.route.Rights;
import io.rookery.network.RequestContext;
import io.rookery.plugins.host.PluginHost;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.acl.AclOperation;
import io.rookery.protocol.acl.ResourceType;
import io.rookery.protocol.message.Api;
import io.rookery.protocol.message.Request;
import io.rookery.runtime.Stages;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What an authorizer that may block has answered for one request. No answer serves another request. Any thread may ask. */
public final class RequestRights implements BlockingRights {
    /** What all of a broker's requests share. */
    public record Source(Decisions decisions, PluginHost host, MetadataCache metadata) {}

    private static final class Unanswered extends ApiException {
        private static final long serialVersionUID = 1;
        private final transient Question question;

        Unanswered(Question question) {
            super(ErrorCode.NOT_LEADER_OR_FOLLOWER, "The authorizer has not answered yet. Try again.");
            this.question = question;
        }
    }

    private final Source source;
    private final RequestContext call;
    private final GuardQueue queue;
    private final HandlerQuestions expected;
    private final Map<Question, Boolean> answers = new ConcurrentHashMap<>();

    /** The earlier rights are those of the same connection. */
    public RequestRights(Source source, RequestContext call, @Nullable Rights earlier) {
        this.source = source;
        this.call = call;
        queue = earlier instanceof RequestRights same ? same.queue : new GuardQueue();
        expected = earlier instanceof RequestRights same ? same.expected : new HandlerQuestions();
    }

    @Override
    public <Q, R> CompletionStage<R> guard(
            ClientConnection connection,
            Guard<Q, R> guard,
            Access access,
            Q request,
            Function<Q, CompletionStage<R>> handler) {
        var whole = (Request<?>) request;
        if (whole.api() == Api.API_VERSIONS) {
            // It needs no right, and tells clients and other brokers that this one is alive.
            return guard.check(access, request, handler);
        }
        Executor threads = source.host().threadsFor(call, whole);
        var outcome = new CompletableFuture<R>();
        Runnable check = () -> completedFuture(request)
                .thenCompose(asked -> guard.check(access, asked, allowed -> serve(allowed, handler, threads)))
                .whenComplete((answer, failure) -> {
                    if (failure == null) {
                        outcome.complete(answer);
                    } else {
                        outcome.completeExceptionally(failure);
                    }
                });
        Runnable drop = () -> {
            whole.release();
            outcome.completeExceptionally(
                    new IllegalStateException("The authorizer has failed to start, or the connection has closed"));
        };
        connection
                .state(GuardQueue.class, () -> queue)
                .add(new GuardQueue.Turn(
                        call, source.decisions().readyOn(call.peer().listener()), threads, check, drop));
        return outcome;
    }

    @Override
    public <T> CompletionStage<T> untilAnswered(Supplier<? extends CompletionStage<T>> step, Executor executor) {
        return completedFuture(step)
                .<T>thenCompose(Supplier::get)
                .exceptionallyCompose(failure -> Stages.cause(failure) instanceof Unanswered missing
                        ? CompletableFuture.runAsync(
                                        () -> ask(List.of(missing.question), true),
                                        source.host().threads(PluginHost.Pool.CLIENTS))
                                .thenComposeAsync(answered -> untilAnswered(step, executor), executor)
                        : CompletableFuture.failedStage(failure));
    }

    @Override
    public boolean holds(AclOperation operation, ResourceType type, String name) {
        return answer(new Question(operation, type, name), false);
    }

    @Override
    public boolean allows(AclOperation operation, ResourceType type, String name) {
        return answer(new Question(operation, type, name), true);
    }

    @Override
    public boolean holdsOnAny(AclOperation operation, ResourceType type) {
        return answer(new Question(operation, type, null), false);
    }

    @Override
    public int operationsOn(ResourceType type, String name) {
        int possible =
                switch (type) {
                    case TOPIC -> AuthorizedOperations.onTopic(true);
                    case GROUP -> AuthorizedOperations.onGroup(true, true);
                    case CLUSTER -> AuthorizedOperations.onCluster(true);
                    default -> AclOperation.ALL.bits();
                };
        List<Question> questions = Stream.of(AclOperation.values())
                .filter(operation -> operation != AclOperation.ALL && (operation.bits() & possible) != 0)
                .map(operation -> new Question(operation, type, name))
                .toList();
        if (source.host().mayBlock()) {
            ask(questions, false);
        }
        return questions.stream()
                .filter(question -> answer(question, false))
                .mapToInt(question -> question.operation().bits())
                .sum();
    }

    /** It equals no other request's, so a fetch session or a group looks at all its topics again. */
    @Override
    public Predicate<String> onTopics(AclOperation operation) {
        // A group cannot try again, and a new topic that stays hidden until the next heartbeat harms nobody.
        return operation == AclOperation.DESCRIBE
                ? topic -> Boolean.TRUE.equals(recall(new Question(operation, ResourceType.TOPIC, topic)))
                : BlockingRights.super.onTopics(operation);
    }

    /** The guard's further steps, which may ask too, follow on the threads. */
    private <Q, R> CompletionStage<R> serve(Q request, Function<Q, CompletionStage<R>> handler, Executor threads) {
        var whole = (Request<?>) request;
        if (source.host().mayBlock()) {
            ask(expected.foresee(whole, source.metadata().snapshot()), whole.api() != Api.CONSUMER_GROUP_HEARTBEAT);
        }
        Executor loop = call.peer().loop();
        return completedFuture(request)
                .thenComposeAsync(
                        allowed -> untilAnswered(
                                () -> {
                                    if (queue.isClosed()) {
                                        whole.release();
                                        throw new CancellationException("The connection has closed");
                                    }
                                    return handler.apply(allowed);
                                },
                                loop),
                        loop)
                .whenCompleteAsync((answer, failure) -> {}, threads);
    }

    private boolean answer(Question question, boolean wanted) {
        if (source.host().mayBlock()) {
            ask(List.of(question), wanted);
            return requireNonNull(answers.get(question));
        }
        Boolean known = recall(question);
        if (known == null) {
            throw new Unanswered(question);
        }
        return known;
    }

    private @Nullable Boolean recall(Question question) {
        // Only topics that exist are remembered, since a client can make up any number of other names.
        String name = question.name();
        if (question.type() == ResourceType.TOPIC
                && name != null
                && source.metadata().snapshot().topics().containsKey(name)) {
            expected.note(call.header().api(), question);
        }
        return answers.get(question);
    }

    private void ask(Collection<Question> questions, boolean wanted) {
        List<Question> open = questions.stream()
                .filter(question -> !answers.containsKey(question))
                .toList();
        if (!open.isEmpty()) {
            List<Boolean> given = source.decisions().decide(call, open, wanted);
            for (int index = 0; index < open.size(); index++) {
                answers.put(open.get(index), given.get(index));
            }
        }
    }
}
