package io.rookery.registry.curator;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.registry.BatchWriter;
import io.rookery.registry.Registry;
import io.rookery.registry.RegistryClosedException;
import io.rookery.registry.Znode;
import io.rookery.registry.ZnodeOperation;
import io.rookery.registry.ZnodePaths;
import io.rookery.registry.backup.MetadataCopy;
import io.rookery.registry.cluster.ClusterStore;
import io.rookery.runtime.Scheduler;
import io.rookery.runtime.Stages;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import org.apache.zookeeper.ZooDefs.Ids;
import org.apache.zookeeper.ZooDefs.Perms;
import org.apache.zookeeper.data.ACL;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Closes the znodes that hold secrets to strangers, for a session with a login. The ACL of /config/users is the record
 * of it: that node is closed once no broker would be locked out, and every other secret then gets the same ACL.
 */
public final class SecretNodes {
    private static final Logger LOG = LoggerFactory.getLogger(SecretNodes.class);
    private static final long CHECK_MILLIS = 30_000;
    private static final String CLOSED = "closed";

    private final Registry registry;
    private final NodeAcls acls;
    private final BrokerIdentities identities;
    private volatile Optional<List<ACL>> closedAcl = Optional.empty();
    // Checks follow one another, and only they touch these.
    private volatile Optional<List<ACL>> appliedToAll = Optional.empty();
    private volatile boolean published;
    private volatile String lastWarning = "";

    SecretNodes(Registry registry, NodeAcls acls, ZnodeAclPolicy rights) {
        this.registry = registry;
        this.acls = acls;
        identities = new BrokerIdentities(registry, acls, rights);
    }

    /** For a running broker. The stage completes after the first check, and the others follow until the scheduler closes. */
    public CompletionStage<?> keepClosed(int broker, Scheduler scheduler) {
        return closeIfShared(broker).thenCompose(done -> follow()).handle((done, failure) -> {
            if (failure != null && !(Stages.cause(failure) instanceof RegistryClosedException)) {
                warn(String.valueOf(Stages.cause(failure).getMessage()));
            }
            return scheduler.after(CHECK_MILLIS, () -> keepClosed(broker, scheduler));
        });
    }

    /** For a tool that is about to store a secret. Before a cluster's first start there is no broker to lock out. */
    public CompletionStage<Void> closeForTool() {
        return new ClusterStore(registry)
                .readClusterId()
                .thenCombine(acls.read(ZnodeAclPolicy.USERS), (cluster, acl) -> cluster.isEmpty() && isOpen(acl))
                .thenCompose(
                        unused -> unused ? acls.set(ZnodeAclPolicy.USERS, Ids.CREATOR_ALL_ACL) : completedFuture(false))
                .thenCompose(done -> follow());
    }

    /** For a restore, before it writes: secrets that were closed when the copy was made must not come back open. */
    public CompletionStage<Void> closeAsIn(MetadataCopy copy) {
        Znode users = copy.nodes().get(ZnodeAclPolicy.USERS);
        return users == null || !users.text().equals(CLOSED)
                ? completedFuture(null)
                : BatchWriter.unfenced(registry)
                        .createMissing(List.of(ZnodePaths.CONFIGS, ZnodeAclPolicy.USERS), "")
                        .thenCompose(created -> acls.set(ZnodeAclPolicy.USERS, Ids.CREATOR_ALL_ACL))
                        .thenCompose(closed -> follow());
    }

    /** The ACL for a new node, if it holds secrets and those are closed. */
    Optional<List<ACL>> aclOf(String path) {
        return closedAcl.filter(closed -> ZnodeAclPolicy.holdsSecrets(path));
    }

    private CompletionStage<?> closeIfShared(int broker) {
        return publish(broker)
                .thenCompose(known -> acls.read(ZnodeAclPolicy.USERS).thenCompose(acl -> {
                    if (!isOpen(acl)) {
                        return completedFuture(false);
                    }
                    // Somebody may have opened all of them since the last walk.
                    appliedToAll = Optional.empty();
                    if (!known) {
                        warn(
                                "ZooKeeper knows no identity for this broker's login. Give it SASLAuthenticationProvider as an authProvider.");
                        return completedFuture(false);
                    }
                    return identities
                            .of(broker)
                            .thenCompose(identities::firstWithout)
                            .thenCompose(other -> {
                                if (other.isEmpty()) {
                                    LOG.info(
                                            "All brokers share a ZooKeeper login, so the znodes that hold secrets are now closed to others");
                                    return acls.set(ZnodeAclPolicy.USERS, Ids.CREATOR_ALL_ACL);
                                }
                                warn(
                                        "Broker %d is not known to have this broker's ZooKeeper login. Run it with this release and that login; if it is Kafka and has the login, set zookeeper.set.acl and run 'rookery znodes secure'."
                                                .formatted(other.get()));
                                return completedFuture(false);
                            });
                }));
    }

    /** The login may be another than at the last start, and a restore or 'znodes open' erases what was published. */
    private CompletionStage<Boolean> publish(int broker) {
        return identities
                .of(broker)
                .thenCompose(own -> published && !own.isEmpty() ? completedFuture(true) : identities.publish(broker))
                .thenApply(known -> published = known);
    }

    private CompletionStage<Void> follow() {
        return acls.read(ZnodeAclPolicy.USERS).thenCompose(acl -> {
            Optional<List<ACL>> closed = isOpen(acl) ? Optional.empty() : acl;
            // First, so that no node is created open behind the walk.
            closedAcl = closed;
            CompletionStage<?> walk = closed.isEmpty() || closed.equals(appliedToAll)
                    ? completedFuture(null)
                    : closeTrees(ZnodeAclPolicy.SECRET, closed.get());
            return walk.thenRun(() -> appliedToAll = closed)
                    .thenCompose(done -> note(closed.isPresent() ? CLOSED : ""));
        });
    }

    /** A copy of the metadata holds no ACLs, so the node's text tells it. Kafka does not read that. */
    private CompletionStage<Void> note(String text) {
        return BatchWriter.unfenced(registry)
                .converge(
                        List.of(ZnodeAclPolicy.USERS),
                        path -> registry.read(path)
                                .thenApply(node -> node
                                        .filter(found -> !found.text().equals(text))
                                        .map(found -> ZnodeOperation.set(path, text, found.version()))
                                        .stream()
                                        .toList()));
    }

    /** An ACL that somebody has already narrowed stays as it is. */
    private CompletionStage<List<Boolean>> closeTrees(List<String> tops, List<ACL> closed) {
        return Stages.all(tops.stream()
                .map(top -> acls.read(top)
                        .thenCompose(acl -> isOpen(acl) ? acls.set(top, closed) : completedFuture(false))
                        .thenCompose(done -> registry.children(top))
                        .thenCompose(names -> closeTrees(
                                names.stream().map(name -> top + "/" + name).toList(), closed))
                        .thenApply(below -> true))
                .toList());
    }

    private static boolean isOpen(Optional<List<ACL>> acl) {
        return acl.orElse(List.of()).stream()
                .anyMatch(entry -> entry.getId().equals(Ids.ANYONE_ID_UNSAFE) && (entry.getPerms() & Perms.READ) != 0);
    }

    private void warn(String reason) {
        if (!reason.equals(lastWarning)) {
            lastWarning = reason;
            LOG.warn(
                    "Whoever can reach ZooKeeper may still read users' SCRAM keys and stored broker settings. {}",
                    reason);
        }
    }
}
