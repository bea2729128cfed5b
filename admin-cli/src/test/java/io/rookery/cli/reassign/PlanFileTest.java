package io.rookery.cli.reassign;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rookery.cli.console.CommandException;
import io.rookery.protocol.TopicPartition;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PlanFileTest {
    @Test
    void readsKafkasPlanAsWindowsSavesIt(@TempDir Path folder) throws IOException {
        Path file = Files.writeString(folder.resolve("plan.json"), """
                \uFEFF{"version": 1, "partitions": [\r
                  {"topic": "a", "partition": 3, "replicas": [2, 1], "log_dirs": ["any", "/disk"]}\r
                ]}\r
                """);

        assertThat(PlanFile.read(file))
                .containsExactly(new TargetReplicas(
                        file + ", line 2, column 3", new TopicPartition("a", 3), List.of(2, 1), Map.of(1, "/disk")));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            {"topic":"a","partition":0,"replicas":[1,2,1]}             | 2, column 1: Broker 1 is twice among the replicas of a-0.
            {"topic":"a","partition":0,"replicas":[]}                  | 2, column 1: a-0 has no replicas.
            {"topic":"a","replicas":[1]}                               | 2, column 1: This entry lacks "partition".
            {"topic":"a","partition":"0","replicas":[1]}               | 2, column 26: "partition" must be a whole number
            {"topic":"a","partition":0,"replicas":[4294967297]}        | 2, column 40: A broker id is 4294967297
            {"topic":"a","partition":0,"replica":[1]}                  | but no "replica"
            {"topic":"a","topic":"b"}                                  | Duplicate field 'topic'
            {"topic":"a","partition":0,"replicas":[1,]}                | 2, column 42: This is not valid JSON.
            {"topic":"a","partition":0,"replicas":[1]                  | 3, column 1: This is not valid JSON.
            {"topic":"a","partition":0,"replicas":[1]}]} {             | More follows the end
            {"topic":"a","partition":0,"replicas":[1],"log_dirs":["/","/"]} | one entry for each
            """)
    void aFaultIsRefusedWithItsPlace(String entry, String message) {
        assertThatThrownBy(() -> PlanFile.parse("plan.json", "{\"partitions\":[\n" + entry + "\n]}"))
                .isInstanceOf(CommandException.class)
                .hasMessageStartingWith("plan.json, line ")
                .hasMessageContaining(message)
                .hasMessageNotContaining("Source");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            ``                            | A plan must be an object
            {}                            | lacks "partitions"
            {"version":2,"partitions":[]} | "version" must be 1
            {"topics":[]}                 | but no "topics"
            """)
    void anotherKindOfFileIsRefused(String text, String message) {
        assertThatThrownBy(() -> PlanFile.parse("plan.json", text)).hasMessageContaining(message);
    }
}
