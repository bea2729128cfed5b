package io.rookery.cli.console;

import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.config.LogLevels;
import io.rookery.config.LogLevels.Level;
import java.util.ServiceLoader;
import org.junit.jupiter.api.Test;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

class LogbackLevelsTest {
    @Test
    void aLevelIsInheritedUntilALoggerHasItsOwn() {
        LogLevels loggers = ServiceLoader.load(LogLevels.class).findFirst().orElseThrow();
        Logger child = LoggerFactory.getLogger("example.Child");

        loggers.set("example", Level.DEBUG);
        assertThat(child.isDebugEnabled()).isTrue();

        loggers.set("example.Child", Level.FATAL);
        assertThat(child.isErrorEnabled()).isFalse();
        assertThat(loggers.levels()).containsEntry("example.Child", Level.FATAL).containsKey(LogLevels.ROOT);

        loggers.unset("example.Child");
        assertThat(loggers.levels()).containsEntry("example.Child", Level.DEBUG);
    }
}
