package io.rookery.cli.console;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;
import org.junit.jupiter.api.Test;

class TableTest {
    @Test
    void alignsColumnsAndKeepsEachRowOnItsLine() {
        var table = new Table("NAME", "N");
        table.add("100%s\nforged", 1);
        table.add("a", 200);
        var out = new StringWriter();

        table.print(new PrintWriter(out, true));

        assertThat(out.toString().lines())
                .containsExactly("NAME           N", "100%s\\nforged  1", "a              200");
    }
}
