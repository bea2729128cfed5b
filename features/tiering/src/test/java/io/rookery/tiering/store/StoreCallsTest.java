package io.rookery.tiering.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rookery.runtime.Simulation;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class StoreCallsTest {
    @Test
    void anUploadThatHangsEndsInTimeAndThenCannotReadItsContent() {
        var simulation = new Simulation(1);
        var calls =
                new StoreCalls(simulation.newScheduler(), "The store", failure -> ObjectStoreException.missing("x"));
        List<ObjectContent> borrowed = new ArrayList<>();
        CompletableFuture<Void> upload = calls.upload(ObjectContent.of(new byte[1]), content -> {
                    borrowed.add(content);
                    return new CompletableFuture<>();
                })
                .toCompletableFuture();

        simulation.runFor(59_000);
        assertThat(upload).isNotDone();
        simulation.runFor(2000);

        assertThatThrownBy(() -> upload.getNow(null)).hasMessageContaining("The store has not answered in 60 s");
        assertThatThrownBy(() -> borrowed.get(0).read(ByteBuffer.allocate(1), 0))
                .isInstanceOf(IOException.class);
    }
}
