package io.rookery.registry.curator;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.registry.BatchWriter;
import io.rookery.registry.Registry;
import io.rookery.registry.ZnodePaths;
import io.rookery.registry.cluster.BrokerStore;
import io.rookery.registry.cluster.LiveBroker;
import io.rookery.registry.topics.TopicStore;
import io.rookery.runtime.Stages;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.zookeeper.ZooDefs.Ids;
import org.apache.zookeeper.data.ACL;
import org.apache.zookeeper.data.Id;

/**
 * Who each broker is to ZooKeeper. Only the server knows, since it may shorten a Kerberos principal. So a broker names
 * the creator in the ACL of a node of its own, and the server writes its identities there.
 */
record BrokerIdentities(Registry registry, NodeAcls acls, ZnodeAclPolicy rights) {
    private static final String FOLDER = ZnodePaths.ROOKERY + "/identities";

    /** False if the server knows no identity for this session. */
    CompletionStage<Boolean> publish(int broker) {
        List<ACL> acl = new ArrayList<>(rights.of(path(broker)));
        acl.addAll(Ids.CREATOR_ALL_ACL);
        BatchWriter writer = BatchWriter.unfenced(registry);
        return writer.createMissing(List.of(ZnodePaths.ROOKERY, FOLDER, path(broker)), "")
                .thenCompose(created -> acls.set(path(broker), acl));
    }

    /** None for a broker that has not published any: one without a login, Kafka, or an earlier release. */
    CompletionStage<Set<Id>> of(int broker) {
        return acls.read(path(broker))
                .thenApply(acl -> acl.orElse(List.of()).stream()
                        .map(ACL::getId)
                        .filter(id -> !id.equals(Ids.ANYONE_ID_UNSAFE))
                        .collect(Collectors.toSet()));
    }

    /** A broker that keeps all from sharing one of these identities. One that is down counts while it has replicas. */
    CompletionStage<Optional<Integer>> firstWithout(Set<Id> own) {
        return new BrokerStore(registry).readLive(null).thenCompose(live -> {
            List<Integer> running = live.stream().map(LiveBroker::id).sorted().toList();
            return firstWithout(own, running)
                    .thenCompose(found -> found.isPresent()
                            ? completedFuture(found)
                            : withReplicas()
                                    .thenCompose(holders -> firstWithout(
                                            own,
                                            Stream.concat(running.stream(), holders.stream())
                                                    .distinct()
                                                    .toList())));
        });
    }

    private CompletionStage<Optional<Integer>> firstWithout(Set<Id> own, List<Integer> brokers) {
        return Stages.all(brokers.stream().map(this::of).toList()).thenApply(identities -> {
            Set<Id> shared = new HashSet<>(own);
            for (int index = 0; index < brokers.size(); index++) {
                shared.retainAll(identities.get(index));
                if (shared.isEmpty()) {
                    return Optional.of(brokers.get(index));
                }
            }
            return Optional.empty();
        });
    }

    private CompletionStage<List<Integer>> withReplicas() {
        var topics = new TopicStore(registry);
        return topics.readNames(null)
                .thenCompose(names -> Stages.all(
                        names.stream().map(name -> topics.read(name, null)).toList()))
                .thenApply(layouts -> layouts.stream()
                        .flatMap(Optional::stream)
                        .flatMap(layout -> layout.partitions().values().stream())
                        .flatMap(assignment -> assignment.replicas().stream())
                        .distinct()
                        .toList());
    }

    private static String path(int broker) {
        return FOLDER + "/" + broker;
    }
}
