package io.rookery.registry.curator;

import io.rookery.registry.ZnodePaths;
import java.util.Arrays;
import java.util.List;
import org.apache.zookeeper.ZooDefs.Ids;
import org.apache.zookeeper.data.ACL;

/** Who may do what with a cluster's znodes. For Kafka's nodes these are Kafka's rules, so that either can take over. */
enum ZnodeAclPolicy {
    OPEN,
    /** A node's creator may do everything, and everybody else may read it unless it holds secrets. */
    SECURE;

    /** The top of each tree that belongs to the cluster. Without a chroot, other programs' trees stand beside them. */
    static final List<String> TREES = List.of(
            "/admin",
            "/brokers",
            ZnodePaths.CLUSTER,
            ZnodePaths.CONFIGS,
            ZnodePaths.CONTROLLER,
            ZnodePaths.CONTROLLER_EPOCH,
            ZnodePaths.DELEGATION,
            ZnodePaths.KAFKA_FEATURES,
            "/isr_change_notification",
            "/kafka-acl",
            "/kafka-acl-changes",
            "/kafka-acl-extended",
            "/kafka-acl-extended-changes",
            ZnodePaths.PRODUCER_ID_BLOCK,
            ZnodePaths.LOG_DIRECTORY_NOTICES,
            ZnodePaths.KRAFT_MIGRATION,
            ZnodePaths.ROOKERY);

    static final String USERS = "/config/users";

    static final List<String> SECRET =
            List.of(USERS, "/config/brokers", ZnodePaths.DELEGATION_TOKENS, ZnodePaths.DECOY_SECRET);

    /** The path is without the chroot. */
    List<ACL> of(String path) {
        // The oldest consumers wrote there themselves.
        if (this == OPEN || path.equals("/consumers")) {
            return Ids.OPEN_ACL_UNSAFE;
        }
        return holdsSecrets(path)
                ? Ids.CREATOR_ALL_ACL
                // The client asks the list whether it holds null, which List.of does not allow.
                : Arrays.asList(Ids.CREATOR_ALL_ACL.get(0), Ids.READ_ACL_UNSAFE.get(0));
    }

    static boolean holdsSecrets(String path) {
        return SECRET.stream().anyMatch(path::startsWith);
    }
}
