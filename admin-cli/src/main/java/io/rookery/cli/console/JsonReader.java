package io.rookery.cli.console;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadFeature;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;

/** Walks JSON that a person may have written, and names the place of whatever is wrong with it. */
public final class JsonReader {
    private static final JsonFactory FACTORY = JsonFactory.builder()
            .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
            .build();

    /** A place in the text, counted from 1. */
    public record Place(int line, int column) {}

    /** What is wrong, as a sentence, and where. */
    public static final class Fault extends RuntimeException {
        private static final long serialVersionUID = 1;

        private final transient Place place;

        public Fault(Place place, String sentence) {
            super(sentence);
            this.place = place;
        }

        public Place place() {
            return place;
        }
    }

    private interface Read<T> {
        T get() throws IOException;
    }

    private final JsonParser parser;

    private JsonReader(JsonParser parser) {
        this.parser = parser;
    }

    /** Reads a text that is exactly one value. */
    public static <T> T read(String text, Function<JsonReader, T> value) {
        try (JsonParser parser = FACTORY.createParser(text)) {
            var reader = new JsonReader(parser);
            reader.advance();
            T result = value.apply(reader);
            if (reader.advance() != JsonToken.NOT_AVAILABLE) {
                throw reader.fault("More follows the end of the JSON.");
            }
            return result;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Calls back with the name of each field, whose value the callback must read. */
    public void object(String what, Consumer<String> field) {
        expect(JsonToken.START_OBJECT, what, "an object in { }");
        while (advance() != JsonToken.END_OBJECT) {
            String name = attempt(parser::currentName);
            advance();
            field.accept(name);
        }
    }

    public <T> List<T> array(String what, Supplier<T> item) {
        expect(JsonToken.START_ARRAY, what, "a list in [ ]");
        List<T> items = new ArrayList<>();
        while (advance() != JsonToken.END_ARRAY) {
            items.add(item.get());
        }
        return items;
    }

    public String string(String what) {
        expect(JsonToken.VALUE_STRING, what, "a string in double quotes");
        return attempt(parser::getText);
    }

    public long number(String what, long most) {
        expect(JsonToken.VALUE_NUMBER_INT, what, "a whole number without quotes");
        long number = attempt(parser::getLongValue);
        if (number < 0 || number > most) {
            throw fault("%s is %d, but it must be from 0 to %d.".formatted(what, number, most));
        }
        return number;
    }

    public boolean isNull() {
        return parser.hasToken(JsonToken.VALUE_NULL);
    }

    public void skip() {
        attempt(parser::skipChildren);
    }

    public Place place() {
        return placeOf(parser.currentTokenLocation());
    }

    public Fault fault(String sentence) {
        return new Fault(place(), sentence);
    }

    private void expect(JsonToken token, String what, String kind) {
        if (!parser.hasToken(token)) {
            throw fault(what + " must be " + kind + ".");
        }
    }

    private JsonToken advance() {
        return attempt(() -> Objects.requireNonNullElse(parser.nextToken(), JsonToken.NOT_AVAILABLE));
    }

    private <T> T attempt(Read<T> read) {
        try {
            return read.get();
        } catch (JsonProcessingException e) {
            // Jackson goes on to name its own features and sources, which tell a user nothing.
            String reason = e.getOriginalMessage()
                    .replaceFirst("(?s)( \\((start marker|for \\w+ starting|not recognized)|: enable `).*", "");
            JsonLocation location = Objects.requireNonNullElse(e.getLocation(), parser.currentLocation());
            throw new Fault(placeOf(location), "This is not valid JSON. " + reason + ".");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static Place placeOf(JsonLocation location) {
        return new Place(Math.max(1, location.getLineNr()), Math.max(1, location.getColumnNr()));
    }
}
