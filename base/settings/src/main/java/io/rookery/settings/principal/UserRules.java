package io.rookery.settings.principal;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Turns the name in a certificate or a ticket into a user's. The first rule that fits decides. */
public record UserRules(List<Rule> rules) {
    /** Gives nothing for a name that it does not fit. */
    interface Rule {
        Optional<String> apply(String name);
    }

    public Optional<String> userFor(String name) {
        return rules.stream()
                .flatMap(rule -> rule.apply(name).stream())
                .findFirst()
                .filter(user -> !user.isEmpty());
    }

    /** Reads rules of one form, with commas between them. Empty if there is none, or if any is malformed. */
    static Optional<UserRules> parse(String text, String form, Function<Matcher, Rule> reader) {
        Matcher next = Pattern.compile("\\G\\s*(?:" + form + ")\\s*(?:,|$)").matcher(text);
        List<Rule> rules = new ArrayList<>();
        int end = 0;
        try {
            while (next.find()) {
                rules.add(reader.apply(next));
                end = next.end();
            }
        } catch (IllegalArgumentException | IndexOutOfBoundsException malformed) {
            return Optional.empty();
        }
        return end > 0 && end == text.length() ? Optional.of(new UserRules(List.copyOf(rules))) : Optional.empty();
    }

    /** Throws now if the replacement names a group that the pattern lacks, and not at somebody's login. */
    static Pattern patternFor(String regex, String replacement) {
        Pattern.compile(regex + "|").matcher("").replaceFirst(replacement);
        return Pattern.compile(regex);
    }

    static String inCase(@Nullable String flag, String user) {
        if (flag == null) {
            return user;
        }
        return flag.equals("L") ? user.toLowerCase(Locale.ENGLISH) : user.toUpperCase(Locale.ENGLISH);
    }
}
