package io.rookery.network.sasl;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JaasTest {
    @Test
    void aFileHasSectionsOfModulesAmongComments() {
        String text = """
                // For every listener
                KafkaServer {
                    a.Plain required /* the broker's own */ username=admin user_ann-1="a \\"b\\" // c;\\\\";
                    a.Scram OPTIONAL;
                };
                inside.KafkaServer { a.Kerberos sufficient useKeyTab = true keyTab="/etc/é"; };
                """.replace("\n", "\r\n");

        assertThat(Jaas.file(text, UnaryOperator.identity()))
                .isEqualTo(Map.of(
                        "KafkaServer",
                        List.of(
                                new Jaas.Module(
                                        "a.Plain", Map.of("username", "admin", "user_ann-1", "a \"b\" // c;\\")),
                                new Jaas.Module("a.Scram", Map.of())),
                        "inside.KafkaServer",
                        List.of(new Jaas.Module("a.Kerberos", Map.of("useKeyTab", "true", "keyTab", "/etc/é")))));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            a.Plain password="hunter2";             | line 1 lacks 'required'
            a.Plain required password="hunter2"     | line 1 lacks an option or ';'
            a.Plain required password="hunter2;     | line 1 lacks an option or ';'
            a.Plain required password=my hunter2;   | line 1 lacks '='
            a.Plain required password=;             | line 1 lacks a value in quotation marks
            """)
    void aMistakeIsPlacedWithoutQuotingTheText(String line, String message) {
        assertThatThrownBy(() -> Jaas.line(line)).hasMessage(message);
    }
}
