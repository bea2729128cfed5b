package io.rookery.cli.console;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.config.LogLevels;
import io.rookery.config.LogLevels.Level;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.List;
import java.util.ServiceLoader;
import org.junit.jupiter.api.Test;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

class LogbackLevelsTest {
    @Test
    void noLevelLetsTheS3ClientLog() {
        LogLevels loggers = ServiceLoader.load(LogLevels.class).findFirst().orElseThrow();
        PrintStream before = System.err;
        var logged = new ByteArrayOutputStream();
        System.setErr(new PrintStream(logged, true, UTF_8));
        try {
            for (String name : List.of(
                    "software.amazon.awssdk.Signer", "io.netty.handler.logging.LoggingHandler", "example.Other")) {
                loggers.set(name, Level.TRACE);
                LoggerFactory.getLogger(name).debug("From {}", name);
                loggers.unset(name);
            }
        } finally {
            System.setErr(before);
        }

        assertThat(logged.toString(UTF_8))
                .contains("From example.Other")
                .doesNotContain("From software", "From io.netty");
    }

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
