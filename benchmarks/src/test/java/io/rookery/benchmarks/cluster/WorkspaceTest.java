package io.rookery.benchmarks.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class WorkspaceTest {
    @Test
    void closingEndsTheProcessesRemovesTheDataAndRefusesMore(@TempDir Path folder) throws IOException {
        var workspace = new Workspace(folder, folder);
        Path data = Files.writeString(workspace.newFolder().resolve("segment"), "records");
        Process process = workspace.start("reader", new ProcessBuilder("cat"));

        workspace.close();

        assertThat(process.isAlive()).isFalse();
        assertThat(data.getParent()).doesNotExist();
        assertThat(folder.resolve("logs/reader.log")).exists();
        assertThatThrownBy(() -> workspace.start("late", new ProcessBuilder("cat")))
                .hasMessage("The run is over");
    }
}
