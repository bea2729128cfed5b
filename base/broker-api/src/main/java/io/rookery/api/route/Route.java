package io.rookery.api.route;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.network.Reply;
import io.rookery.protocol.ApiError;
import io.rookery.protocol.acl.AclOperation;
import io.rookery.protocol.acl.ResourceType;
import io.rookery.protocol.message.Api;
import io.rookery.protocol.message.Request;
import io.rookery.protocol.message.Response;
import java.util.concurrent.CompletionStage;
import java.util.function.BiFunction;
import java.util.function.BiPredicate;
import java.util.function.Function;

/**
 * The one declaration of an API: the rights that it needs, what it puts in the audit log, its handler, and when it is
 * available. Each step offers only the next, so a route does not compile without its rights and its audit rule.
 *
 * <pre>{@code
 * Route.of(Api.ELECT_LEADERS, ElectLeadersRequest.class)
 *         .needsOnCluster(ALTER, LeaderRoutes::refuse)
 *         .auditedBy(LeaderRoutes::elections)
 *         .handledBy((caller, request) -> controller.electLeaders(request));
 * }</pre>
 */
public final class Route {
    private static final int NO_VERSION = Integer.MAX_VALUE;

    private final Api api;
    private final Handler<Request<?>, Reply> server;
    private final int firstSwitchedVersion;

    private Route(Api api, Handler<Request<?>, Reply> server, int firstSwitchedVersion) {
        this.api = api;
        this.server = server;
        this.firstSwitchedVersion = firstSwitchedVersion;
    }

    public static <Q extends Request<R>, R extends Response> RightsStep<Q, R> of(Api api, Class<Q> type) {
        return new RightsStep<>(api, type, response -> response.thenApply(Reply.Answer::new));
    }

    /** For an API that may also stay silent or hang up, in place of an answer. */
    public static <Q extends Request<?>> RightsStep<Q, Reply> withOwnReplies(Api api, Class<Q> type) {
        return new RightsStep<>(api, type, reply -> reply);
    }

    /** Neither advertised nor served until the feature switch is on. */
    public Route behindFeatureSwitch() {
        return behindFeatureSwitchFrom(api.minVersion());
    }

    /** The same, for this version and later ones. */
    public Route behindFeatureSwitchFrom(int version) {
        return new Route(api, server, version);
    }

    public Api api() {
        return api;
    }

    /** Below the API's first version if none is available. */
    public int maxVersion(boolean switchedOn) {
        return switchedOn ? api.maxVersion() : Math.min(api.maxVersion(), firstSwitchedVersion - 1);
    }

    /** Takes over the request. */
    public CompletionStage<Reply> serve(Caller caller, Request<?> request) {
        return server.handle(caller, request);
    }

    /** Says who may send the request. On a broker without an authorizer, anybody may. */
    public static final class RightsStep<Q, R> {
        private final Api api;
        private final Class<Q> type;
        private final Function<CompletionStage<R>, CompletionStage<Reply>> toReply;

        private TopicIdResolver<Q, R> resolver = (version, request, byName) -> byName.apply(request);

        private RightsStep(Api api, Class<Q> type, Function<CompletionStage<R>, CompletionStage<Reply>> toReply) {
            this.api = api;
            this.type = type;
            this.toReply = toReply;
        }

        public RightsStep<Q, R> withTopicIds(TopicIdResolver<Q, R> topicIds) {
            resolver = topicIds;
            return this;
        }

        public AuditStep<Q, R> guardedBy(Guard<Q, R> guard) {
            return new AuditStep<>(this, guard);
        }

        /** The request is refused whole, or left alone. */
        public AuditStep<Q, R> allowedIf(BiPredicate<Access, Q> allowed, Function<Q, R> refusal) {
            return guardedBy((access, request, handler) ->
                    allowed.test(access, request) ? handler.apply(request) : completedFuture(refusal.apply(request)));
        }

        public AuditStep<Q, R> needsOnCluster(AclOperation operation, BiFunction<Q, ApiError, R> refusal) {
            return guardedBy((access, request, handler) -> access.allowsOnCluster(operation)
                    ? handler.apply(request)
                    : completedFuture(refusal.apply(request, access.refusal(operation, ResourceType.CLUSTER))));
        }

        /** Only for what comes before a login, and for what no ACL bears on. */
        public AuditStep<Q, R> openToAll() {
            return guardedBy((access, request, handler) -> handler.apply(request));
        }
    }

    /** Says what the audit log gets of an allowed request. It gets every denial anyway. */
    public static final class AuditStep<Q, R> {
        private final RightsStep<Q, R> start;
        private final Guard<Q, R> guard;

        private AuditStep(RightsStep<Q, R> start, Guard<Q, R> guard) {
            this.start = start;
            this.guard = guard;
        }

        public HandlerStep<Q, R> auditedBy(AuditRule<Q, R> rule) {
            return handler -> notAudited()
                    .handledBy((caller, request) -> handler.handle(caller, request)
                            .thenApply(response -> {
                                rule.changes(request, response)
                                        .forEach(entry -> caller.auditor().changed(caller.context(), entry));
                                return response;
                            }));
        }

        /** For reading, and for the everyday work of clients and brokers. */
        public HandlerStep<Q, R> notAudited() {
            return handler -> new Route(
                    start.api,
                    (caller, request) -> start.toReply.apply(start.resolver.resolve(
                            caller.version(), start.type.cast(request), named -> check(caller, named, handler))),
                    NO_VERSION);
        }

        private CompletionStage<R> check(Caller caller, Q request, Handler<Q, R> handler) {
            Rights rights = caller.rights();
            if (rights == null) {
                return handler.handle(caller, request);
            }
            var access = new Access(caller.context(), rights, caller.auditor());
            Function<Q, CompletionStage<R>> serve = allowed -> handler.handle(caller, allowed);
            return rights instanceof BlockingRights blocking
                    ? blocking.guard(caller.connection(), guard, access, request, serve)
                    : guard.check(access, request, serve);
        }
    }

    /** Says who serves what is allowed. */
    public interface HandlerStep<Q, R> {
        Route handledBy(Handler<Q, R> handler);
    }
}
