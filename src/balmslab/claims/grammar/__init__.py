"""From text to statements, in steps that each have a module.

sentences -> tokens -> phrases (quantities, times, mentions) -> layout -> groups -> senses -> parts
          -> relatives -> stance, subjects, scopes -> readers -> caution, rivals

A sentence is cut into parts that hold one figure each. A part gets its channel and its days from its own words, or
from its place in the sentence, and notes whether that fixes them. Whatever no reader takes is reported as unread.
"""
