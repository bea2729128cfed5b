package io.rookery.protocol;

import java.util.regex.Pattern;

/** Kafka's rules for the name of a topic. */
public final class TopicNames {
    public static final int MAX_LENGTH = 249;
    private static final Pattern LEGAL = Pattern.compile("[a-zA-Z0-9._-]+");

    private TopicNames() {}

    /** Throws {@link ApiException} for a name that no topic may have. */
    public static void validate(String name) {
        if (name.isEmpty() || name.length() > MAX_LENGTH) {
            throw invalid("A topic's name must have 1 to %d characters, and this one has %d."
                    .formatted(MAX_LENGTH, name.length()));
        }
        if (name.equals(".") || name.equals("..")) {
            throw invalid("A topic cannot be named '%s'. Choose another name.".formatted(name));
        }
        if (!LEGAL.matcher(name).matches()) {
            throw invalid(
                    "'%s' cannot name a topic. Use only ASCII letters, digits, '.', '_' and '-'.".formatted(name));
        }
    }

    /** Metrics turn '.' into '_', so two topics may not share this key. */
    public static String collisionKey(String name) {
        return name.replace('.', '_');
    }

    private static ApiException invalid(String message) {
        return new ApiException(ErrorCode.INVALID_TOPIC_EXCEPTION, message);
    }
}
