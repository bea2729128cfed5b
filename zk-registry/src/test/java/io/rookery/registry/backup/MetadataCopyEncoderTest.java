package io.rookery.registry.backup;

import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.registry.Znode;
import io.rookery.registry.ZnodePaths;
import io.rookery.runtime.FileSystemDisk;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MetadataCopyEncoderTest {
    private final NavigableMap<String, Znode> nodes = new TreeMap<>();

    @Test
    void laterCopyHasWhatChangedAndWhatStayed(@TempDir Path folder) throws IOException {
        var encoder = new MetadataCopyEncoder();
        var file = new MetadataCopyFile(new FileSystemDisk(), folder.resolve("copy"));
        put(ZnodePaths.CLUSTER_ID, "{\"id\":\"é😀\\\"\"}\n");
        put("/changed", "before");
        put("/gone", "");
        encoder.encode(copy());
        put("/changed", "after");
        put("/new", "");
        nodes.remove("/gone");

        file.write(encoder.encode(copy()));

        assertThat(file.read().orElseThrow()).isEqualTo(copy());
    }

    private void put(String path, String text) {
        nodes.put(path, new Znode(path, text, 1, 2, 1L << 40, Znode.Owner.NONE, 0, 0));
    }

    private MetadataCopy copy() {
        return new MetadataCopy(1L << 41, 5, 6, List.of(1, 2), List.of(), new TreeMap<>(nodes));
    }
}
