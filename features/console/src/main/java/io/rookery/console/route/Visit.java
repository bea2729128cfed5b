package io.rookery.console.route;

import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.rookery.console.visitor.ConsoleException;
import io.rookery.console.visitor.VisitorClient;
import io.rookery.network.http.HttpCall;
import io.rookery.runtime.Quoting;
import java.io.IOException;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.stream.Collectors;

/**
 * One call of a view or an action. An argument that is missing or malformed is a {@link ConsoleException}.
 *
 * @param scans the one thread that decodes records, so that searches take one core at most
 */
public record Visit(VisitorClient client, HttpCall call, ObjectMapper json, Executor scans) {
    public String text(String parameter) {
        String value = call.query().get(parameter);
        if (value == null) {
            throw ConsoleException.invalid("The query needs the parameter " + parameter + ".");
        }
        return value;
    }

    public long number(String parameter, long most) {
        String value = text(parameter);
        if (!value.matches("\\d{1,18}") || Long.parseLong(value) > most) {
            throw ConsoleException.invalid(
                    "The %s is %s. Give a whole number from 0 to %d.".formatted(parameter, Quoting.quote(value), most));
        }
        return Long.parseLong(value);
    }

    <B> B body(Class<B> type) {
        try {
            return Optional.ofNullable(json.readValue(call.body().toArray(), type))
                    .orElseThrow(() -> ConsoleException.invalid("The body must be a JSON object."));
        } catch (IOException malformed) {
            String field = malformed instanceof JsonMappingException mapping
                    ? mapping.getPath().stream()
                            .map(JsonMappingException.Reference::getFieldName)
                            .filter(Objects::nonNull)
                            .collect(Collectors.joining("."))
                    : "";
            throw ConsoleException.invalid(
                    field.isEmpty()
                            ? "The body must be a JSON object."
                            : "The field " + Quoting.quote(field) + " is missing, unknown or of the wrong kind.");
        }
    }
}
