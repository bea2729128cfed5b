package io.rookery.cli.console;

import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.spi.LoggingEvent;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

class LogLineTest {
    @Test
    void aUsersTextCannotStartALineOfItsOwn() {
        var logger = new LoggerContext().getLogger("io.rookery.Example");
        var event = new LoggingEvent(
                "", logger, Level.WARN, "Client {} left", new IOException("a\nb"), new Object[] {"x\nINFO y"});
        event.setInstant(Instant.ofEpochMilli(1500));

        List<String> lines = new LogLine().doLayout(event).lines().toList();

        assertThat(lines.get(0)).isEqualTo("1970-01-01T00:00:01.500Z WARN  Example: Client x\\nINFO y left");
        assertThat(lines.subList(1, lines.size())).isNotEmpty().allMatch(line -> line.startsWith("    "));
    }
}
