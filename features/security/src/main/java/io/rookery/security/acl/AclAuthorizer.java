package io.rookery.security.acl;

import io.rookery.api.route.Authorizer;
import io.rookery.api.route.Rights;
import io.rookery.network.RequestContext;
import io.rookery.protocol.Principal;
import io.rookery.protocol.acl.AclEntry;
import io.rookery.protocol.acl.ResourcePattern;
import io.rookery.registry.ZnodeCache;
import io.rookery.registry.acls.AclStore;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** A broker's copy of the stored ACLs, which follows ZooKeeper. */
public final class AclAuthorizer implements Authorizer {
    /**
     * What holds besides the ACLs.
     *
     * @param openWithoutAcls whether everybody may use a resource that no ACL covers
     */
    public record Policy(Set<String> superUsers, boolean openWithoutAcls) {}

    private final Policy policy;
    private final AclStore store;
    private final ZnodeCache<ResourcePattern, Set<AclEntry>> cache;
    private volatile AclIndex index = AclIndex.EMPTY;

    public AclAuthorizer(Policy policy, AclStore store, Executor workers) {
        this.policy = policy;
        this.store = store;
        this.cache = new ZnodeCache<>("ACLs", store, workers, acls -> index = new AclIndex(acls));
    }

    /** No request may be served before the stage completes. */
    public CompletionStage<Void> start() {
        return cache.start();
    }

    @Override
    public Rights rightsOf(RequestContext call, @Nullable Rights earlier) {
        AclIndex current = index;
        return earlier instanceof AclRights known && known.areFor(current, call.principal())
                ? known
                : new AclRights(current, policy, call.principal(), call.peer().host());
    }

    /** For a single question. */
    public Rights rightsOf(Principal principal, String host) {
        return new AclRights(index, policy, principal, host);
    }

    AclIndex index() {
        return index;
    }

    AclStore store() {
        return store;
    }

    /** Once the stage completes, what is stored for the patterns is in force here. */
    CompletionStage<Void> refresh(List<ResourcePattern> patterns) {
        return cache.refresh(patterns);
    }
}
