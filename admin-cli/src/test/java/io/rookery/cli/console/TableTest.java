package io.rookery.cli.console;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.List;
import java.util.Optional;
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

    @Test
    void aScriptGetsTypesWhereAPersonGetsText() {
        var table = new Table("IN-SYNC", "LEADER", "BYTES", "UP");
        table.add(List.of(1, 2), Optional.empty(), new ByteSize(1536), true);
        table.add(List.of(), Optional.of("\u007f"), new ByteSize(0), false);
        var out = new StringWriter();

        table.print(new PrintWriter(out, true));

        assertThat(out.toString().lines())
                .containsExactly(
                        "IN-SYNC  LEADER  BYTES    UP",
                        "1,2      -       1.5 KiB  yes",
                        "-        \\x7f    0 B      no");
        assertThat(Json.write(table)).isEqualTo("""
                [{"in_sync":[1,2],"leader":null,"bytes":1536,"up":true},\
                {"in_sync":[],"leader":"\\u007F","bytes":0,"up":false}]""");
    }
}
