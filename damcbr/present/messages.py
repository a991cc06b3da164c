"""The sentence for each notice. After a colon stands the kind of value, which `formats.Units` knows how to write."""

from damcbr.notices import Code

MESSAGES = {
    Code.AS_SHOWN: "{text}",
    # The advice
    # The water
    # Reading a file
}
