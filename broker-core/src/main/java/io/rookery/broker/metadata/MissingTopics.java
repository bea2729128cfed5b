package io.rookery.broker.metadata;

import io.rookery.protocol.ErrorCode;
import java.util.concurrent.CompletionStage;

/** Decides what a client is told of a topic that the cluster does not have. */
public interface MissingTopics {
    /** Creates the topic, if the client and the settings both allow it. */
    CompletionStage<ErrorCode> explainOrCreate(String topic, boolean clientAllowsCreation);
}
