package io.rookery.registry;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class JsonTreesTest {
    private final ObjectMapper mapper = new ObjectMapper();

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                " ",
                "null",
                "7",
                "\"é\\n😀\\u0001\"",
                "{} trailing",
                "{\"a\":1,\"b\":{},\"a\":[[],null,true,false]}",
                "[2147483647,2147483648,-9223372036854775809,1.50,1e3]"
            })
    void agreesWithAMapper(String text) throws JsonProcessingException {
        JsonNode expected = mapper.readTree(text);

        assertThat(JsonTrees.read(text)).isEqualTo(expected);
        if (!expected.isMissingNode()) {
            assertThat(JsonTrees.write(expected)).isEqualTo(mapper.writeValueAsString(expected));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"[", "[1,", "{\"a\":", "{\"a\":1", "{]", "]", "text"})
    void refusesWhatIsNotJson(String text) {
        assertThatThrownBy(() -> JsonTrees.read(text)).isInstanceOf(JsonProcessingException.class);
    }
}
