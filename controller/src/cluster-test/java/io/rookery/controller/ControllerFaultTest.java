package io.rookery.controller;

import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.registry.RegistryException;
import io.rookery.simulator.HttpReader;
import io.rookery.simulator.SimulatedCluster;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class ControllerFaultTest {
    private final SimulatedCluster cluster = new SimulatedCluster(1);

    @Test
    void monitoringShowsThatNoBrokerCanBeTheController() throws IOException {
        cluster.start(1, 2);
        for (int id : List.of(1, 2)) {
            cluster.session(id)
                    .answerWrites(
                            operations -> operations.stream()
                                    .anyMatch(operation -> operation.path().equals("/controller")),
                            CompletableFuture.failedStage(new RegistryException("NOAUTH")));
        }
        cluster.zooKeeper.delete("/controller");
        cluster.simulation.runFor(10_000);

        var http = new HttpReader(cluster, 2);
        assertThat(http.report().at("/source/hasController").asBoolean(true)).isFalse();
        assertThat(http.report().at("/source/controllerFault").asText()).isEqualTo("NOAUTH");
        assertThat(http.metrics())
                .containsEntry("rookery_controller_active", 0.0)
                .containsEntry("rookery_controller_faults_total", 4.0);
        assertThat(http.get("/health/ready")).startsWith("200 ");
        assertThat(http.get("/health/stoppable")).startsWith("503 There is no controller");

        cluster.session(1).applyAllWrites();
        cluster.simulation.runFor(10_000);

        assertThat(http.report().at("/source/hasController").asBoolean()).isTrue();
        assertThat(http.get("/health/stoppable")).startsWith("200 ");
    }
}
