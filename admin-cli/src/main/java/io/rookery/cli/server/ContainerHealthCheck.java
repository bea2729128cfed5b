package io.rookery.cli.server;

import io.rookery.broker.BrokerServer;
import io.rookery.protocol.message.MetadataRequest;
import io.rookery.protocol.message.MetadataResponse;
import io.rookery.protocol.message.RequestChannel;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Makes the image's health check in place of its script, which can neither speak TLS nor log in. */
final class ContainerHealthCheck {
    private static final Logger LOG = LoggerFactory.getLogger(ContainerHealthCheck.class);
    private static final int PAUSE_MILLIS = 2000;
    private static final int TIMEOUT_MILLIS = 3000;
    private static final int METADATA_VERSION = 1;

    private final int id;
    private final RequestChannel channel;
    private final Path proof;

    /** The file is written afresh whenever the broker answers with itself among the live brokers. */
    ContainerHealthCheck(BrokerServer broker, Path proof) {
        this.id = broker.id();
        this.channel = broker.connect("rookery-health", TIMEOUT_MILLIS);
        this.proof = proof;
    }

    /** Until the process ends. */
    void repeat() {
        once().whenCompleteAsync(
                        (done, failure) -> repeat(),
                        CompletableFuture.delayedExecutor(PAUSE_MILLIS, TimeUnit.MILLISECONDS));
    }

    CompletableFuture<Void> once() {
        return channel.send(MetadataRequest.builder().topics(List.of()).build(), METADATA_VERSION)
                .thenAcceptAsync(this::note)
                .toCompletableFuture();
    }

    private void note(MetadataResponse answer) {
        if (answer.brokers().stream().anyMatch(broker -> broker.nodeId() == id)) {
            try {
                Files.writeString(proof, id + "\n");
            } catch (IOException unwritable) {
                LOG.debug("Cannot write {}", proof, unwritable);
            }
        }
    }
}
