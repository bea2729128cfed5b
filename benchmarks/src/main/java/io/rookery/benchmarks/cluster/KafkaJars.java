package io.rookery.benchmarks.cluster;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Apache Kafka's published jars, which Maven fetches once. */
final class KafkaJars {
    private KafkaJars() {}

    static String classPath(Workspace workspace, String version) throws IOException, InterruptedException {
        Path project = workspace.checkout().resolve("benchmarks/kafka");
        Path jars = project.resolve("target").resolve(version);
        if (!Files.exists(jars)) {
            // A fetch that is cut short must not pass for a whole one.
            Path partial = jars.resolveSibling(version + ".partial");
            workspace.run(
                    "maven",
                    List.of(
                            Programs.onPath("mvn")
                                    .orElse(workspace.checkout().resolve("mvnw").toString()),
                            "--batch-mode",
                            "--file=" + project.resolve("pom.xml"),
                            "dependency:copy-dependencies",
                            "-Dkafka.version=" + version,
                            "-DoutputDirectory=" + partial));
            Files.move(partial, jars);
        }
        return jars + "/*";
    }
}
