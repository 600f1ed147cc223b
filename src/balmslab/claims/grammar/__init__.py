"""From text to statements, in steps that each have a module.

sentences -> tokens -> phrases (quantities, times, mentions) -> layout -> groups -> senses -> clauses
          -> sides -> stance -> frames (timing, context, trust) -> readers
"""
