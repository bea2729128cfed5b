package io.rookery.broker.access;

import io.rookery.api.route.Access;
import io.rookery.broker.config.ConfigRoutes;
import io.rookery.broker.control.TopicRoutes;
import io.rookery.broker.metadata.MetadataGuard;
import io.rookery.broker.produce.ProduceGuard;
import io.rookery.coordinator.route.GroupDescriptionRoutes;
import io.rookery.coordinator.route.OffsetRoutes;
import io.rookery.coordinator.route.TransactionDescriptionRoutes;
import io.rookery.coordinator.route.TransactionRoutes;
import io.rookery.security.acl.AclAuthorizer;
import io.rookery.security.acl.AclRights;
import io.rookery.api.route.Gatekeeper;
import io.rookery.security.audit.AuditLog;
import io.rookery.api.metadata.MetadataCache;
import io.rookery.network.Reply;
import io.rookery.network.RequestContext;
import io.rookery.protocol.Request;
import io.rookery.protocol.message.Api;
import io.rookery.protocol.message.MetadataRequest;
import io.rookery.protocol.message.ProduceRequest;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Puts each request through the guard of its API. */
public final class AccessControl implements Gatekeeper {
    // These come before a login.
    private static final Set<Api> OPEN = Set.of(Api.API_VERSIONS, Api.SASL_HANDSHAKE, Api.SASL_AUTHENTICATE);

    private final AclAuthorizer authorizer;
    private final AuditLog audit;
    private final Guards guards = new Guards();

    public AccessControl(AclAuthorizer authorizer, AuditLog audit, MetadataCache metadata, boolean createsTopics) {
        this.authorizer = authorizer;
        this.audit = audit;
        guards.add(Api.METADATA, MetadataRequest.class, new MetadataGuard(createsTopics));
        new ReadingGuards(metadata).addTo(guards);
        new TopicRoutes(metadata).addTo(guards);
        GroupDescriptionRoutes.addTo(guards);
        OffsetRoutes.addTo(guards);
        TransactionRoutes.addTo(guards);
        TransactionDescriptionRoutes.addTo(guards);
        ConfigRoutes.addTo(guards);
        ClusterGuards.addTo(guards);
        BrokerGuards.addTo(guards);
    }

    @Override
    public boolean guards(Api api) {
        return api == Api.PRODUCE || OPEN.contains(api) || guards.has(api);
    }

    @Override
    public Gate newGate(Handlers handlers) {
        return new Gate() {
            private @Nullable AclRights grants;

            @Override
            public CompletionStage<Reply> admit(RequestContext call, Request<?> request) {
                AclRights current = authorizer.grants(call, grants);
                grants = current;
                return check(
                        new Access(call, current, audit), request, allowed -> handlers.serve(call, allowed, current));
            }
        };
    }

    private CompletionStage<Reply> check(
            Access access, Request<?> request, Function<Request<?>, CompletionStage<Reply>> handler) {
        if (request instanceof ProduceRequest produce) {
            return ProduceGuard.check(access, produce, handler);
        }
        return OPEN.contains(request.api()) ? handler.apply(request) : guards.apply(access, request, handler);
    }
}
