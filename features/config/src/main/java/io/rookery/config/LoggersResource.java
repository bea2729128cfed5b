package io.rookery.config;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.api.config.ConfigChange;
import io.rookery.api.config.ConfigEdit;
import io.rookery.api.config.ConfigResource;
import io.rookery.api.config.ConfigResourceType;
import io.rookery.api.metadata.ClusterSnapshot;
import io.rookery.api.route.Caller;
import io.rookery.config.LogLevels.Level;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.acl.ResourceType;
import io.rookery.runtime.Quoting;
import io.rookery.settings.BrokerSettings;
import io.rookery.settings.DataType;
import io.rookery.settings.SettingDescription;
import io.rookery.settings.SettingSource;
import io.rookery.settings.SettingValue;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletionStage;

/** This broker's log levels. As in Kafka they are not stored, and last until the process ends. */
record LoggersResource(LogLevels loggers) implements ConfigResource {
    @Override
    public CompletionStage<List<SettingDescription>> describe() {
        return completedFuture(loggers.levels().entrySet().stream()
                .map(logger ->
                        new SettingValue(logger.getKey(), logger.getValue().name(), SettingSource.LOGGER))
                .map(level -> new SettingDescription(level, List.of(), DataType.UNKNOWN, false, false, ""))
                .toList());
    }

    @Override
    public CompletionStage<Void> alter(Caller caller, ConfigChange change) {
        if (change.replacesAll()) {
            throw new ApiException(
                    ErrorCode.INVALID_REQUEST, "AlterConfigs cannot change log levels. Use IncrementalAlterConfigs.");
        }
        Set<String> known = loggers.levels().keySet();
        List<Runnable> steps =
                change.edits().stream().map(edit -> step(edit, known)).toList();
        if (!change.validateOnly()) {
            steps.forEach(Runnable::run);
        }
        return completedFuture(null);
    }

    private Runnable step(ConfigEdit edit, Set<String> known) {
        String logger = edit.name();
        if (edit.kind() == ConfigEdit.Kind.APPEND || edit.kind() == ConfigEdit.Kind.SUBTRACT) {
            throw new ApiException(ErrorCode.INVALID_REQUEST, "A log level is not a list. Set it or delete it.");
        }
        if (!known.contains(logger)) {
            throw new ApiException(
                    ErrorCode.INVALID_CONFIG,
                    "There is no logger %s. Describe the broker's loggers to see their names; io.rookery covers the whole broker."
                            .formatted(Quoting.quote(logger)));
        }
        if (edit.kind() == ConfigEdit.Kind.SET) {
            Level level = level(edit);
            return () -> loggers.set(logger, level);
        }
        if (logger.equals(LogLevels.ROOT)) {
            throw new ApiException(
                    ErrorCode.INVALID_REQUEST, "The root logger has no level to inherit. Set its level instead.");
        }
        return () -> loggers.unset(logger);
    }

    private static Level level(ConfigEdit edit) {
        try {
            return Level.valueOf(edit.value());
        } catch (IllegalArgumentException unknown) {
            throw new ApiException(
                    ErrorCode.INVALID_CONFIG,
                    "The level of %s is %s, but it must be one of %s."
                            .formatted(edit.name(), Quoting.quote(edit.value()), Arrays.toString(Level.values())));
        }
    }

    record Type(int brokerId, Optional<LogLevels> levels) implements ConfigResourceType {
        @Override
        public byte id() {
            return 8;
        }

        @Override
        public String label() {
            return "loggers";
        }

        @Override
        public String noun() {
            return "its loggers";
        }

        @Override
        public String describe(String name) {
            return "the loggers of broker " + name;
        }

        @Override
        public ResourceType aclType() {
            return ResourceType.CLUSTER;
        }

        @Override
        public CompletionStage<List<String>> names(ClusterSnapshot cluster) {
            return BrokerResource.liveBrokers(cluster);
        }

        @Override
        public ConfigResource find(String name, BrokerSettings latest) {
            BrokerResource.thisBroker(brokerId, name);
            return new LoggersResource(
                    levels.orElseThrow(
                            () -> new ApiException(
                                    ErrorCode.INVALID_REQUEST,
                                    "This broker runs inside another program, which controls the log levels. Set them in that program's logging configuration.")));
        }
    }
}
