package io.rookery.generator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Optional;
import java.util.OptionalInt;
import org.junit.jupiter.api.Test;

class DefinitionParserTest {
    @Test
    void readsEveryPartOfAField() {
        ApiDefinition api = parse("""
                api ListThings key 7 versions 0-4 flexible 3+
                request
                  things [Thing]?2+ 1-3 tag 5  # a comment
                    weight int32 = -1
                response
                """);

        assertThat(api.constantName()).isEqualTo("LIST_THINGS");
        assertThat(api.request().root().fields())
                .containsExactly(new Field(
                        "things",
                        "Thing",
                        true,
                        Versions.parse("2+"),
                        new Versions(1, 3),
                        OptionalInt.of(5),
                        Optional.empty()));
        assertThat(api.request().nested().get("Thing").fields().get(0).defaultValue())
                .isEqualTo("-1");
    }

    @Test
    void anUnknownTypeIsNamedWithItsLine() {
        assertThatThrownBy(() -> parse("api A key 1 versions 0\nrequest\n  size int33\nresponse"))
                .hasMessage("A.api:3: int33 is not a type: indent its fields below this line");
    }

    @Test
    void aMissingResponseIsRefused() {
        assertThatThrownBy(() -> parse("api A key 1 versions 0\nrequest")).hasMessageContaining("expected response");
    }

    private static ApiDefinition parse(String text) {
        return DefinitionParser.parse("A.api", text.lines().toList());
    }
}
