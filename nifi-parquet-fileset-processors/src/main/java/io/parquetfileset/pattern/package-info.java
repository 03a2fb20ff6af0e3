/** The one path grammar: it matches paths on read and renders them on write. May use {@code schema} and {@code rows}. */
package io.parquetfileset.pattern;
