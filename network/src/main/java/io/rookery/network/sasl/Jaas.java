package io.rookery.network.sasl;

import java.io.IOException;
import java.io.StreamTokenizer;
import java.io.StringReader;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;

/**
 * Reads JAAS text without loading the classes that it names. A mistake is an {@link IllegalArgumentException} that gives
 * the line and none of the text, which holds passwords.
 */
public final class Jaas {
    private static final String FLAGS = "(?i)required|requisite|sufficient|optional";
    private static final String PUNCTUATION = "{}=;/";

    /** A login module, by the name of its class. */
    public record Module(String name, Map<String, String> options) {
        public Optional<String> option(String key) {
            return Optional.ofNullable(options.get(key));
        }

        @Override
        public String toString() {
            return name;
        }
    }

    private final StreamTokenizer tokens;
    private final UnaryOperator<String> expansion;

    private Jaas(String text, UnaryOperator<String> expansion) {
        this.expansion = expansion;
        tokens = new StreamTokenizer(new StringReader(text));
        tokens.resetSyntax();
        tokens.whitespaceChars(0, ' ');
        tokens.wordChars('!', 0xFF);
        PUNCTUATION.chars().forEach(tokens::ordinaryChar);
        tokens.quoteChar('"');
        tokens.quoteChar('\'');
        tokens.slashSlashComments(true);
        tokens.slashStarComments(true);
    }

    /** The modules in a value of sasl.jaas.config. */
    public static List<Module> line(String text) {
        return new Jaas(text, UnaryOperator.identity()).modulesUntil(StreamTokenizer.TT_EOF);
    }

    /** The modules of each section of a file. The expansion is applied to each option's value. */
    public static Map<String, List<Module>> file(String text, UnaryOperator<String> expansion) {
        return new Jaas(text, expansion).sections();
    }

    private Map<String, List<Module>> sections() {
        Map<String, List<Module>> sections = new HashMap<>();
        while (!skip(StreamTokenizer.TT_EOF)) {
            String name = word("a section's name");
            require(!sections.containsKey(name), "a section's name that has not been used");
            require(skip('{'), "'{'");
            sections.put(name, modulesUntil('}'));
            require(skip(';'), "';'");
        }
        return sections;
    }

    private List<Module> modulesUntil(int end) {
        List<Module> modules = new ArrayList<>();
        while (!skip(end)) {
            String name = word("a login module's name");
            require(word("'required'").matches(FLAGS), "'required'");
            Map<String, String> options = new HashMap<>();
            while (!skip(';')) {
                String key = word("an option or ';'");
                require(skip('='), "'='");
                options.put(key, expansion.apply(word("a value in quotation marks")));
            }
            modules.add(new Module(name, Map.copyOf(options)));
        }
        return List.copyOf(modules);
    }

    private String word(String expected) {
        next();
        require(tokens.sval != null, expected);
        return tokens.sval;
    }

    private boolean skip(int token) {
        boolean found = next() == token;
        if (!found) {
            tokens.pushBack();
        }
        return found;
    }

    private int next() {
        try {
            return tokens.nextToken();
        } catch (IOException notFromAString) {
            throw new UncheckedIOException(notFromAString);
        }
    }

    private void require(boolean holds, String expected) {
        if (!holds) {
            throw new IllegalArgumentException("line %d lacks %s".formatted(tokens.lineno(), expected));
        }
    }
}
