package io.rookery.plugins.host;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rookery.runtime.StartupException;
import io.rookery.settings.NamedPlugin;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.spi.ToolProvider;
import org.apache.kafka.server.policy.CreateTopicPolicy;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PluginClassesTest {
    private static final String POLICY = """
            implements org.apache.kafka.server.policy.CreateTopicPolicy {
                public void configure(java.util.Map<String, ?> settings) {}
                public void close() {}
                public void validate(RequestMetadata request) { %s }
            }""";

    @TempDir
    static Path folder;

    /** The jar has the package com.example, and its own version of one of the broker's libraries. */
    @BeforeAll
    static void buildJar() throws Exception {
        Map<String, String> sources = Map.of(
                "com.example.Sound",
                POLICY.formatted("long big = 1L << 40; Runnable task = () -> {};"),
                "com.example.Helper",
                "{ static void help() { new kafka.server.KafkaConfig(); } }",
                "com.example.Insider",
                POLICY.formatted("Helper.help();"),
                "com.example.Heir",
                "extends org.library.Base " + POLICY.formatted(""),
                "com.example.Borrower",
                POLICY.formatted("new org.library.Base();"),
                "com.example.Yammering",
                POLICY.formatted("new com.yammer.metrics.Metrics();"),
                "com.yammer.metrics.Metrics",
                "{}",
                "kafka.server.KafkaConfig",
                "{}",
                "org.library.Base",
                "{}",
                "io.netty.util.Version",
                "{}");
        Path classes = folder.resolve("classes");
        String kafka = Path.of(CreateTopicPolicy.class
                        .getProtectionDomain()
                        .getCodeSource()
                        .getLocation()
                        .toURI())
                .toString();
        List<String> arguments = new ArrayList<>(List.of("-proc:none", "-d", classes.toString(), "-cp", kafka));
        for (var source : sources.entrySet()) {
            int dot = source.getKey().lastIndexOf('.');
            String name = source.getKey().substring(dot + 1);
            String text = "package %s; public class %s %s"
                    .formatted(source.getKey().substring(0, dot), name, source.getValue());
            arguments.add(
                    Files.writeString(folder.resolve(name + ".java"), text).toString());
        }
        run("javac", arguments.toArray(String[]::new));
        Path jar = Files.createDirectories(folder.resolve("plugins/company")).resolve("company.jar");
        run("jar", "cf", jar.toString(), "-C", classes.toString(), "com/example", "-C", classes.toString(), "io");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            com.example.Gone      | no jar has that class. Put its jar in
            com.example.Helper    | does not implement org.apache.kafka.server.policy.CreateTopicPolicy
            com.example.Insider   | needs kafka.server.KafkaConfig, one of Kafka's internals
            com.example.Heir      | needs org.library.Base, which no jar has
            com.example.Yammering | Yammer registry, in which Rookery has no metrics
            kafka.server.Policy   | a part of Kafka's broker
            """)
    void aClassThatCannotWorkIsRefusedWithTheCure(String className, String reason) {
        try (var classes = new PluginClasses(Optional.of(folder.resolve("plugins")), "")) {
            assertThatThrownBy(() -> classes.load(policy(className)))
                    .isInstanceOf(StartupException.class)
                    .hasMessageContainingAll(className, "the.key", reason);
        }
    }

    @Test
    void aLibraryThatMayBeOptionalIsOnlyNamed() {
        try (var classes = new PluginClasses(Optional.of(folder.resolve("plugins")), "")) {
            assertThat(classes.load(policy("com.example.Borrower"))).isNotNull();
            assertThat(classes.caveats(policy("com.example.Borrower")))
                    .singleElement()
                    .asString()
                    .contains("org.library.Base");
            assertThat(classes.caveats(policy("com.example.Sound"))).isEmpty();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"plugins/company/*", "plugins/company/company.jar", "classes"})
    void aPluginOnTheClassPathHasItsOwnLibrariesAndTheBrokersInterfaces(String entry) throws Throwable {
        try (var classes = new PluginClasses(Optional.empty(), File.pathSeparator + folder + "/" + entry)) {
            ClassLoader loader = classes.instantiate(policy("com.example.Sound"), CreateTopicPolicy.class)
                    .getClass()
                    .getClassLoader();

            assertThat(loader.loadClass("io.netty.util.Version").getClassLoader())
                    .isSameAs(loader);
            assertThat(loader.loadClass("io.netty.util.NetUtil").getClassLoader())
                    .isNotSameAs(loader);
        }
    }

    private static NamedPlugin policy(String className) {
        return new NamedPlugin(NamedPlugin.Kind.CREATE_TOPIC_POLICY, "the.key", className);
    }

    private static void run(String tool, String... arguments) {
        assertThat(ToolProvider.findFirst(tool).orElseThrow().run(System.out, System.err, arguments))
                .isZero();
    }
}
