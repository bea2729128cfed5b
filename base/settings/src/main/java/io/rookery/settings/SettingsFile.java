package io.rookery.settings;

import io.rookery.runtime.StartupException;
import java.io.IOException;
import java.io.StringReader;
import java.nio.charset.CharacterCodingException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Map;
import java.util.Properties;
import java.util.stream.Collectors;

/** Reads a properties file, before there is a broker. */
final class SettingsFile {
    static final String BYTE_ORDER_MARK = "^\\x{FEFF}";

    private SettingsFile() {}

    static Map<String, String> read(Path file) {
        var properties = new Properties();
        try {
            properties.load(new StringReader(Files.readString(file).replaceFirst(BYTE_ORDER_MARK, "")));
        } catch (NoSuchFileException e) {
            throw unreadable(file, "there is no such file.", e);
        } catch (AccessDeniedException e) {
            throw unreadable(file, "this user may not read it.", e);
        } catch (CharacterCodingException e) {
            throw unreadable(file, "it is not UTF-8. Save it in that encoding.", e);
        } catch (IOException e) {
            throw unreadable(file, e.getMessage() + ".", e);
        } catch (IllegalArgumentException e) {
            throw unreadable(file, "a backslash in it begins a broken escape. Double each backslash in a path.", e);
        }
        return properties.stringPropertyNames().stream()
                .collect(Collectors.toMap(name -> name, properties::getProperty));
    }

    private static StartupException unreadable(Path file, String reason, Exception cause) {
        return new StartupException("Cannot read the settings in " + file + ": " + reason, cause);
    }
}
