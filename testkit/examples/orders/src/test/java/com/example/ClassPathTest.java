package com.example;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.netty.util.Version;
import io.rookery.testkit.RookeryCluster;
import java.io.File;
import java.util.List;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import org.junit.jupiter.api.Test;

/** The test kit leaves this project's libraries alone. */
class ClassPathTest {
    @Test
    void theProjectKeepsItsOwnVersions() {
        assertEquals(
                List.of("4.1.105.Final"),
                Version.identify().values().stream().map(Version::artifactVersion).distinct().toList());
        assertEquals(12, new ObjectMapper().version().getMinorVersion());
    }

    @Test
    void theKitBringsNoLibraryUnderItsUsualName() {
        assertNull(getClass().getResource("/org/apache/zookeeper/ZooKeeper.class"));
        assertNull(getClass().getResource("/com/google/common/collect/Lists.class"));
    }

    @Test
    void everyClassOfTheKitIsInItsOwnPackages() throws Exception {
        var location = RookeryCluster.class.getProtectionDomain().getCodeSource().getLocation();
        try (var jar = new JarFile(new File(location.toURI()))) {
            List<String> strangers = jar.stream()
                    .map(JarEntry::getName)
                    .filter(name -> name.endsWith(".class") && !name.startsWith("io/rookery/"))
                    .toList();

            assertEquals(List.of(), strangers);
        }
    }
}
