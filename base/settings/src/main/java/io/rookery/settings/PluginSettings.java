package io.rookery.settings;

import static io.rookery.settings.Setting.broker;
import static io.rookery.settings.ValueTypes.className;
import static io.rookery.settings.ValueTypes.integers;
import static io.rookery.settings.ValueTypes.text;

import java.util.List;
import java.util.Optional;

/** The classes, written for Kafka, that a broker loads. The authorizer and the callback handlers are declared with their subjects. */
public final class PluginSettings {
    static final String JMX_REPORTER = "org.apache.kafka.common.metrics.JmxReporter";
    private static final String DEFAULT_BUILDER =
            "org.apache.kafka.common.security.authenticator.DefaultKafkaPrincipalBuilder";

    public static final Setting<String> DIRECTORY = broker(
            "rookery.plugin.dir",
            text(),
            "",
            "The folder whose jars hold plug-ins, besides those on CLASSPATH; by default, plugins in the installation.");
    public static final Setting<Integer> THREADS = broker(
            "rookery.plugin.threads",
            integers(1),
            8,
            "How many calls to plug-ins run at once, for each of clients' requests, brokers' requests and logins.");
    public static final Setting<Optional<String>> PRINCIPAL_BUILDER = broker(
                    "principal.builder.class",
                    optionalClass()
                            .or(DEFAULT_BUILDER, Optional.empty())
                            .describedAs(className().allowed()),
                    DEFAULT_BUILDER,
                    "A KafkaPrincipalBuilder, which says whom a connection acts for.")
            .perListener()
            .changeable();
    public static final Setting<Optional<String>> CREATE_TOPIC_POLICY = broker(
            "create.topic.policy.class.name",
            optionalClass(),
            null,
            "A CreateTopicPolicy, which may refuse a new topic.");
    public static final Setting<Optional<String>> ALTER_CONFIG_POLICY = broker(
            "alter.config.policy.class.name",
            optionalClass(),
            null,
            "An AlterConfigPolicy, which may refuse a change of settings.");
    public static final Setting<Optional<String>> QUOTA_CALLBACK = broker(
            "client.quota.callback.class",
            optionalClass(),
            null,
            "A ClientQuotaCallback, which decides each client's quotas.");
    public static final Setting<List<String>> METRIC_REPORTERS = broker(
                    "metric.reporters", className().list(), "", "The MetricsReporters that get the broker's metrics.")
            .changeable();

    private PluginSettings() {}

    /** Generated files write "false" for none. */
    static ValueType<Optional<String>> optionalClass() {
        return className()
                .optional()
                .or("false", Optional.empty())
                .describedAs(className().allowed());
    }
}
