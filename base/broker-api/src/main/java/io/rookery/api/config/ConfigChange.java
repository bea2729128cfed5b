package io.rookery.api.config;

import static io.rookery.protocol.acl.AclOperation.DELETE;

import io.netty.buffer.ByteBufUtil;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.runtime.Quoting;
import io.rookery.settings.DataType;
import io.rookery.settings.SettingDescription;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/**
 * What a request asks of one resource.
 *
 * @param replacesAll whether the settings that it does not name are deleted
 */
public record ConfigChange(List<ConfigEdit> edits, boolean replacesAll, boolean validateOnly) {
    /** The protocol's limit for a string. A longer value could never be described. */
    private static final int MAX_VALUE_BYTES = Short.MAX_VALUE;

    public ConfigChange {
        Set<String> names = new HashSet<>();
        for (ConfigEdit edit : edits) {
            if (!names.add(edit.name())) {
                throw new ApiException(
                        ErrorCode.INVALID_REQUEST,
                        "%s is named twice. Name each setting once.".formatted(Quoting.quote(edit.name())));
            }
        }
    }

    /** A list that is not stored yet starts from its inherited value, so that an append only ever adds. */
    public Map<String, String> applyTo(Map<String, String> stored, Supplier<List<SettingDescription>> inherited) {
        Map<String, String> result = new TreeMap<>(replacesAll ? Map.of() : stored);
        for (ConfigEdit edit : edits) {
            switch (edit.kind()) {
                case SET -> result.put(edit.name(), edit.value());
                case DELETE -> result.remove(edit.name());
                case APPEND, SUBTRACT ->
                    result.put(
                            edit.name(),
                            editList(
                                    edit,
                                    stored.getOrDefault(edit.name(), inheritedList(edit.name(), inherited.get()))));
            }
        }
        return result;
    }

    private static String inheritedList(String name, List<SettingDescription> inherited) {
        return inherited.stream()
                .filter(setting -> setting.name().equals(name) && setting.type() == DataType.LIST)
                .findFirst()
                .map(setting -> Objects.toString(setting.inForce().value(), ""))
                .orElseThrow(() -> new ApiException(
                        ErrorCode.INVALID_CONFIG,
                        "%s is not a setting that holds a list, so nothing can be appended to it or subtracted from it. Set it instead."
                                .formatted(Quoting.quote(name))));
    }

    private static String editList(ConfigEdit edit, String list) {
        Set<String> entries = entries(list);
        if (edit.kind() == ConfigEdit.Kind.APPEND) {
            entries.addAll(entries(edit.value()));
        } else {
            entries.removeAll(entries(edit.value()));
        }
        String text = String.join(",", entries);
        if (ByteBufUtil.utf8Bytes(text) > MAX_VALUE_BYTES) {
            throw new ApiException(
                    ErrorCode.INVALID_CONFIG,
                    "%s would grow past %d bytes. Subtract some entries first."
                            .formatted(edit.name(), MAX_VALUE_BYTES));
        }
        return text;
    }

    private static Set<String> entries(String list) {
        return Arrays.stream(list.split(","))
                .map(String::strip)
                .filter(entry -> !entry.isEmpty())
                .collect(Collectors.toCollection(LinkedHashSet::new));
    }
}
