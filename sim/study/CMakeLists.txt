warpsim_module(study PUBLIC warpsim_support)
