package io.rookery.api.config;

import io.rookery.api.metadata.ClusterSnapshot;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.acl.ResourceType;
import io.rookery.settings.BrokerSettings;
import java.util.List;
import java.util.concurrent.CompletionStage;

/** A kind of thing that has settings, such as a topic. */
public interface ConfigResourceType {
    /** Its number in requests. */
    byte id();

    /** One word for the audit log. */
    String label();

    /** How a message names any one of them, such as "a topic". */
    String noun();

    /** How the broker's log names this one. */
    default String describe(String name) {
        return label() + " " + name;
    }

    /** Whose ACLs decide: those of the resource of this type with the same name, or those of the cluster. */
    ResourceType aclType();

    /** What ListConfigResources lists of this type. */
    CompletionStage<List<String>> names(ClusterSnapshot cluster);

    /**
     * Throws an {@link ApiException} for a name that this broker cannot serve.
     *
     * @param latest the broker's settings as ZooKeeper has them now
     */
    ConfigResource find(String name, BrokerSettings latest);
}
